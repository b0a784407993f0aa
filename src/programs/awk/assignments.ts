import { constant, type Getter } from "./code.ts";
import type { Expressions } from "./expressions.ts";
import { arithmetic } from "./operators.ts";
import { compilePlace, type Place, plainCell } from "./places.ts";
import type { Expression, Target } from "./tree.ts";
import { misusedArray, Table, toNumber, type Value } from "./value.ts";

/** Stores what `compute` makes of the place and the operand, and gives that. */
function update<Operand>(
  expressions: Expressions,
  target: Target,
  compile: () => Getter<Operand>,
  compute: (place: Place, operand: Operand) => Value,
): Getter {
  const { code } = expressions;
  const [operand, getPlace] = code.inOrder([compile, () => constant(compilePlace(expressions, target))]);
  const place = getPlace();
  const evaluate = (): Value => {
    const given = operand();
    place.locate();
    return compute(place, given);
  };
  if (target.type !== "field") {
    return (): Value => {
      const value = evaluate();
      place.set(value);
      return value;
    };
  }
  const [get, set] = code.temporary<Value>();
  code.emit(() => {
    set(evaluate());
    return place.set(get());
  });
  return get;
}

export function compileAssignment(
  expressions: Expressions,
  { operator, target, value }: Expression & { type: "assign" },
): Getter {
  if (operator === "")
    return update(
      expressions,
      target,
      () => expressions.value(value),
      (_, given) => (given instanceof Table ? misusedArray() : given),
    );
  const apply = arithmetic(operator);
  const cell = plainCell(expressions, target);
  if (cell) {
    const [operand, { variables }] = [expressions.number(value), expressions.machine];
    return (): Value => {
      const given = operand();
      variables.store(cell, apply(toNumber(cell.value), given));
      return cell.value;
    };
  }
  return update(
    expressions,
    target,
    () => expressions.number(value),
    (place, given) => apply(toNumber(place.get()), given),
  );
}

export function compileStep(expressions: Expressions, { by, isPrefix, target }: Expression & { type: "step" }): Getter {
  const cell = plainCell(expressions, target);
  if (cell) {
    const { variables } = expressions.machine;
    return (): number => {
      const old = toNumber(cell.value);
      variables.store(cell, old + by);
      return isPrefix ? old + by : old;
    };
  }
  let before = 0;
  const after = update(
    expressions,
    target,
    () => constant(by),
    (place) => {
      before = toNumber(place.get());
      return before + by;
    },
  );
  if (isPrefix) return after;
  return (): number => {
    after();
    return before;
  };
}
