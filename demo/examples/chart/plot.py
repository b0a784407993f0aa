from html import escape


def bar_chart(title, values):
    """An SVG picture with a bar for each value."""
    step, floor = 440 / len(values), 196
    scale = 124 / max(values.values())
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg"',
        ' viewBox="0 0 480 230" text-anchor="middle"',
        ' font-family="sans-serif" font-size="12" fill="#333">',
        '<text x="240" y="30" font-size="14" font-weight="bold">',
        f"{escape(title)}</text>",
    ]
    for index, (name, value) in enumerate(values.items()):
        x, top = 20 + step * (index + 0.5), floor - value * scale
        parts += [
            f'<rect x="{x - 26}" y="{top}" width="52" rx="3"',
            f' height="{floor - top}" fill="#e39a34"/>',
            f'<text x="{x}" y="{top - 7}">{value:.0f}</text>',
            f'<text x="{x}" y="{floor + 18}">{escape(name)}</text>',
        ]
    return "\n".join(parts + ["</svg>"])
