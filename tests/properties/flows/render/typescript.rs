//! A program as TypeScript. Its values are copied where they are read, as the interpreter's are.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::one_of;
use crate::properties::flows::interpret::FUEL;
use crate::properties::flows::program::{Block, Expr, Place, Program, Signature, Statement, Type};

const DECLARATIONS: &str = "import { inspect } from 'node:util'; import * as vault from 'vault'; import { toss, now } from 'chance';
export type Pair = { left: string; right: string };
export interface Nest { pair: Pair; texts: string[]; cell: Cell; hook: (text: string) => string }
export type Outcome = { ok: true; value: string } | { ok: false; error: string };
export class Cell { constructor(public held: string) {} put(text: string) { this.held = text; } get now() { return this.held; } }
export function channel() { const queue: string[] = []; return { send: (text: string) => { queue.push(text); }, take: () => queue.shift() ?? '' }; }";

#[derive(Clone, Copy)]
pub enum Sink {
    Log,
    Placeholder,
}

pub fn text(program: &Program, seed: u64, sink: Sink) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), sink, types: BTreeMap::new(), boxed: Vec::new() };
    let functions = program.functions.iter().enumerate();
    let functions: String =
        functions.map(|(index, (signature, body))| writer.function(index, signature, body)).collect();
    format!("{DECLARATIONS}\n{functions}\nf0({FUEL});\n")
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Text => "string",
        Type::Pair => "Pair",
        Type::Nest => "Nest",
        Type::Texts => "string[]",
        Type::Pairs => "Array<Pair>",
        Type::Map => "Map<number, string>",
        Type::Outcome => "Outcome",
        Type::Cell => "Cell",
        Type::Channel => "ReturnType<typeof channel>",
        Type::Closure => "(text: string) => string",
    }
}

struct Writer {
    rng: Rng,
    sink: Sink,
    types: BTreeMap<usize, Type>,
    /// The parameters that are changed for the caller, and so come in an object.
    boxed: Vec<usize>,
}

impl Writer {
    fn with(&mut self, forms: &[&str], parts: &[&Expr]) -> String {
        let parts: Vec<_> = parts.iter().map(|part| self.expression(part)).collect();
        one_of(&mut self.rng, forms, &parts)
    }

    fn on(&mut self, forms: &[&str], place: &Place, value: &Expr) -> String {
        let parts = [self.place(place), self.expression(value)];
        one_of(&mut self.rng, forms, &parts)
    }

    /// Half of the names have a declared type.
    fn declare(&mut self, id: usize, ty: Type) -> String {
        self.types.insert(id, ty);
        if self.rng.bool() { format!("v{id}: {}", type_name(ty)) } else { format!("v{id}") }
    }

    fn place(&self, Place { variable, fields }: &Place) -> String {
        let start = format!("v{variable}{}", if self.boxed.contains(variable) { ".inner" } else { "" });
        fields.iter().fold(start, |text, field| text + "." + field.1)
    }

    fn type_at(&self, place: &Place) -> Type {
        place.fields.iter().fold(self.types[&place.variable], |ty, field| ty.fields()[field.0].1)
    }

    fn copy(&mut self, place: &Place) -> String {
        let forms: &[_] = match self.type_at(place) {
            Type::Pair => &["({ ...$0 })", "({ left: $0.left, right: $0['right'] })", "structuredClone($0)"],
            Type::Nest => &["({ ...$0, pair: { ...$0.pair }, texts: [...$0.texts] })"],
            Type::Texts => &["[...$0]", "$0.slice()", "Array.from($0)"],
            Type::Pairs => &["$0.map((one) => ({ ...one }))", "$0.map(({ left, ...others }) => ({ ...others, left }))"],
            Type::Map => &["new Map($0)"],
            _ => &["$0"],
        };
        let parts = [self.place(place)];
        one_of(&mut self.rng, forms, &parts)
    }

    fn function(&mut self, index: usize, signature: &Signature, body: &Block) -> String {
        let mut parameters: String =
            signature.parameters.iter().map(|&(id, ty)| format!(", {}", self.declare(id, ty))).collect();
        if let Some((id, ty)) = signature.changed {
            self.types.insert(id, ty);
            self.boxed.push(id);
            parameters += &format!(", v{id}");
        }
        let parts = [index.to_string(), parameters, self.block(body)];
        one_of(&mut self.rng, &["\nexport function f$0(fuel: number$1) $2", "\nconst f$0 = (fuel$1) => $2;"], &parts)
    }

    fn block(&mut self, block: &Block) -> String {
        format!("{{ {}\nreturn {}; }}", self.statements(&block.statements), self.expression(&block.result))
    }

    fn statements(&mut self, statements: &[Statement]) -> String {
        statements.iter().map(|statement| format!("\n{}", self.statement(statement))).collect()
    }

    fn arguments(&mut self, arguments: &[Expr]) -> String {
        arguments.iter().map(|argument| format!(", {}", self.expression(argument))).collect()
    }

    fn statement(&mut self, statement: &Statement) -> String {
        match statement {
            Statement::Let(id, ty, value) => {
                let parts = [self.expression(value), self.declare(*id, *ty)];
                one_of(&mut self.rng, &["let $1 = $0;"], &parts)
            }
            Statement::Try(id, value) => {
                self.types.insert(*id, Type::Text);
                let forms = [
                    "const o$1 = $0; if (!o$1.ok) return { ok: false, error: o$1.error }; let v$1 = o$1.value;",
                    "let v$1; try { const got = $0; if (!got.ok) throw new Error(got.error); v$1 = got.value; } catch (thrown) { return { ok: false, error: thrown.message }; }",
                ];
                let parts = [self.expression(value), id.to_string()];
                one_of(&mut self.rng, &forms, &parts)
            }
            Statement::Assign(place, value) => {
                self.on(&["$0 = $1;", "[$0] = [$1];", "({ to: $0 } = { to: $1 });"], place, value)
            }
            Statement::Append(place, value) => self.on(&["$0 += $1;", "$0 = $0.concat($1);"], place, value),
            Statement::Push(Type::Map, place, value) => self.on(&["$0.set(now(), $1);"], place, value),
            Statement::Push(_, place, value) => {
                self.on(&["$0.push($1);", "$0 = [...$0, $1];", "$0[$0.length] = $1;"], place, value)
            }
            Statement::EachMut(id, list, body) => {
                self.types.insert(*id, self.type_at(list).element().unwrap());
                let (list, body) = (self.place(list), self.statements(body));
                format!(
                    "for (let at{id} = 0; at{id} < {list}.length; at{id}++) {{ let v{id} = {list}[at{id}]; try {{ {body} }} finally {{ {list}[at{id}] = v{id}; }} }}"
                )
            }
            Statement::Store(place, value) => self.on(&["$0.put($1);", "$0.held = $1;"], place, value),
            Statement::Send(place, value) => self.on(&["$0.send($1);", "$0.send.call(null, $1);"], place, value),
            Statement::Branch(one, other) => {
                let forms =
                    ["if (toss()) { $0 } else { $1 }", "switch (toss()) { case true: { $0 } break; default: { $1 } }"];
                let parts = [self.statements(one), self.statements(other)];
                one_of(&mut self.rng, &forms, &parts)
            }
            Statement::Twice(body) => format!("for (const _ of [0, 1]) {{ {} }}", self.statements(body)),
            Statement::Change(callee, arguments, place) => {
                let (arguments, copy, place) = (self.arguments(arguments), self.copy(place), self.place(place));
                format!(
                    "if (fuel > 0) {{ const lent = {{ inner: {copy} }}; f{callee}(fuel - 1{arguments}, lent); {place} = lent.inner; }}"
                )
            }
            Statement::Sink(number, value) => match (self.sink, self.expression(value)) {
                (Sink::Log, value) => format!("console.log(\"sink{number}:\", {value});"),
                (Sink::Placeholder, value) => format!("<input name=\"sink{number}:\" placeholder={{{value}}} />;"),
            },
        }
    }

    fn expression(&mut self, expression: &Expr) -> String {
        match expression {
            Expr::Innocent => self.with(&["''", "`plain`"], &[]),
            Expr::Secret => "vault.secret()".to_owned(),
            Expr::Read(place) => self.copy(place),
            Expr::Concat(one, other) => self.with(&["`${$0}${$1}`", "($0 + $1)", "[$0, $1].join('')"], &[one, other]),
            Expr::Debug(value) => self.with(
                &["inspect($0)", "JSON.stringify($0, (_, one) => one instanceof Map ? [...one] : one)"],
                &[value],
            ),
            Expr::Record(ty, values) => {
                let fields = ty.fields().iter().zip(values);
                let fields: String =
                    fields.map(|(field, value)| format!("{}: {}, ", field.0, self.expression(value))).collect();
                format!("({{ {fields} }})")
            }
            Expr::Collection(Type::Map, element) => {
                self.with(&["new Map([[0, $0]])", "new Map().set(0, $0)"], &[element])
            }
            Expr::Collection(_, element) => self.with(&["[$0]", "Array.of($0)"], &[element]),
            Expr::Last(Type::Map, map) => self.with(&["[...$0.values()].pop()", "[...$0].at(-1)[1]"], &[map]),
            Expr::Last(_, list) => self.with(&["$0.pop()", "$0.at(-1)", "$0.toReversed()[0]"], &[list]),
            Expr::Success(text) => self.with(&["({ ok: true, value: $0 })"], &[text]),
            Expr::Failure(text) => self.with(&["({ ok: false, error: $0 })"], &[text]),
            Expr::SuccessOf(outcome) => self.with(&["($0.value ?? '')", "(({ value = '' }) => value)($0)"], &[outcome]),
            Expr::FailureOf(outcome) => {
                self.with(&["($0?.error || '')", "((got) => got.ok ? '' : got.error)($0)"], &[outcome])
            }
            Expr::NewCell(text) => self.with(&["new Cell($0)"], &[text]),
            Expr::Load(place) => self.on(&["$0.held", "$0.now"], place, &Expr::Innocent),
            Expr::NewChannel => "channel()".to_owned(),
            Expr::Receive(place) => format!("{}.take()", self.place(place)),
            Expr::Closure { captures, parameter, body } => {
                let names: String = captures.iter().map(|id| format!("v{id}, ")).collect();
                let copies: String = captures
                    .iter()
                    .map(|&variable| self.copy(&Place { variable, fields: Vec::new() }) + ", ")
                    .collect();
                let (outer, parameter) = (std::mem::take(&mut self.boxed), self.declare(*parameter, Type::Text));
                let body = self.block(body);
                self.boxed = outer;
                format!("(({names}) => ({parameter}) => {body})({copies})")
            }
            Expr::Apply(place, argument) => {
                self.on(&["$0($1)", "$0.apply(null, [$1])", "[$1].map($0)[0]"], place, argument)
            }
            Expr::Either(one, other) => self.with(&["(toss() ? $0 : $1)"], &[one, other]),
            Expr::Call(callee, arguments, otherwise) => {
                format!(
                    "(fuel > 0 ? f{callee}(fuel - 1{}) : {})",
                    self.arguments(arguments),
                    self.expression(otherwise)
                )
            }
        }
    }
}
