# The Shell tab has a prompt, on these same files.
set -euo pipefail

echo "Busiest pages:"
awk '{ print $2 }' requests.txt | sort | uniq -c | sort -rn

echo
echo "Failures, as JSON:"
grep -v ' 200$' requests.txt |
  jq -Rc 'split(" ") | { page: .[1], status: .[2] }'
