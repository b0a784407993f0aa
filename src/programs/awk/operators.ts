import { Failure } from "../kit/messages.ts";
import type { Getter } from "./code.ts";
import type { Variables } from "./variables.ts";

type Operation = (left: number, right: number) => number;

function divisor(number: number): number {
  if (number === 0) throw new Failure("division by zero attempted");
  return number;
}

const OPERATIONS: Readonly<Record<string, Operation>> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / divisor(right),
  "%": (left, right) => left % divisor(right),
  "^": (left, right) => left ** right,
};

export const arithmetic = (operator: string): Operation => OPERATIONS[operator] as Operation;

export function comparison(operator: string, variables: Variables, left: Getter, right: Getter): Getter<boolean> {
  const [ifLess, ifMore] = [
    operator.startsWith("<") || operator === "!=",
    operator.startsWith(">") || operator === "!=",
  ];
  const ifEqual = operator.endsWith("=") && operator !== "!=";
  return (): boolean => {
    const order = variables.compare(left(), right());
    return order < 0 ? ifLess : order > 0 ? ifMore : order === 0 ? ifEqual : ifLess && ifMore;
  };
}
