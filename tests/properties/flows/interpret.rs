//! Runs a program, to see which of its sinks a secret really gets to.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use fastrand::Rng;

use super::program::{Block, Expr, Place, Program, Statement};

pub const FUEL: u8 = 3;
/// Each run tosses the coins of the branches anew.
const RUNS: u64 = 48;

type IsSecret = bool;
type Variables<'p> = BTreeMap<usize, Value<'p>>;
/// The error is one that `?` returns.
type Step<T> = Result<T, IsSecret>;

#[derive(Clone)]
enum Value<'p> {
    Text(IsSecret),
    /// A record's fields, or a collection's elements.
    Parts(Vec<Value<'p>>),
    Outcome(Result<IsSecret, IsSecret>),
    Cell(Rc<RefCell<IsSecret>>),
    Channel(Rc<RefCell<VecDeque<IsSecret>>>),
    Closure(Rc<(Frame<'p>, usize, &'p Block)>),
}

#[derive(Clone)]
struct Frame<'p> {
    variables: Variables<'p>,
    fuel: u8,
}

struct Machine<'p> {
    program: &'p Program,
    coins: Rng,
    sinks: BTreeMap<usize, IsSecret>,
}

/// The sinks that run, and whether a secret ever gets to each.
pub fn sinks(program: &Program) -> BTreeMap<usize, IsSecret> {
    let mut machine = Machine { program, coins: Rng::with_seed(0), sinks: BTreeMap::new() };
    (0..RUNS).for_each(|_| _ = machine.call(0, FUEL, Vec::new()));
    machine.sinks
}

impl<'p> Value<'p> {
    fn shows_secret(&self) -> IsSecret {
        match self {
            Self::Text(secret) | Self::Outcome(Ok(secret) | Err(secret)) => *secret,
            Self::Parts(parts) => parts.iter().any(Self::shows_secret),
            Self::Cell(cell) => *cell.borrow(),
            Self::Channel(_) | Self::Closure(_) => false,
        }
    }

    fn parts(&mut self) -> &mut Vec<Self> {
        if let Self::Parts(parts) = self { parts } else { panic!("it has no parts") }
    }

    fn outcome(&self) -> Result<IsSecret, IsSecret> {
        if let Self::Outcome(outcome) = self { *outcome } else { panic!("it is no outcome") }
    }

    fn queue(&self) -> &RefCell<VecDeque<IsSecret>> {
        if let Self::Channel(queue) = self { queue } else { panic!("it is no channel") }
    }
}

impl<'p> Frame<'p> {
    fn at(&mut self, place: &Place) -> &mut Value<'p> {
        let variable = self.variables.get_mut(&place.variable).unwrap();
        place.fields.iter().fold(variable, |value, field| &mut value.parts()[field.0])
    }
}

impl<'p> Machine<'p> {
    /// Gives the result, and what is left in the changed parameter.
    fn call(&mut self, callee: usize, fuel: u8, arguments: Vec<Value<'p>>) -> (Value<'p>, Option<Value<'p>>) {
        let (signature, body) = &self.program.functions[callee];
        let parameters = signature.parameters.iter().chain(&signature.changed).map(|one| one.0);
        let mut frame = Frame { variables: parameters.zip(arguments).collect(), fuel };
        let result = self.block(&mut frame, body);
        (result, signature.changed.and_then(|changed| frame.variables.remove(&changed.0)))
    }

    fn block(&mut self, frame: &mut Frame<'p>, block: &'p Block) -> Value<'p> {
        match self.statements(frame, &block.statements) {
            Ok(()) => self.value(frame, &block.result),
            Err(error) => Value::Outcome(Err(error)),
        }
    }

    fn statements(&mut self, frame: &mut Frame<'p>, statements: &'p [Statement]) -> Step<()> {
        statements.iter().try_for_each(|statement| self.statement(frame, statement))
    }

    fn statement(&mut self, frame: &mut Frame<'p>, statement: &'p Statement) -> Step<()> {
        match statement {
            Statement::Let(variable, _, value) => {
                let value = self.value(frame, value);
                frame.variables.insert(*variable, value);
            }
            Statement::Try(variable, value) => {
                let text = self.value(frame, value).outcome()?;
                frame.variables.insert(*variable, Value::Text(text));
            }
            Statement::Assign(place, value) => *frame.at(place) = self.value(frame, value),
            Statement::Append(place, value) => {
                *frame.at(place) = Value::Text(self.text(frame, value) | frame.at(place).shows_secret());
            }
            Statement::Push(_, place, value) => {
                let value = self.value(frame, value);
                frame.at(place).parts().push(value);
            }
            Statement::EachMut(variable, list, body) => {
                for index in 0..frame.at(list).parts().len() {
                    let element = frame.at(list).parts()[index].clone();
                    frame.variables.insert(*variable, element);
                    let step = self.statements(frame, body);
                    frame.at(list).parts()[index] = frame.variables[variable].clone();
                    step?;
                }
            }
            Statement::Store(place, value) => {
                let text = self.text(frame, value);
                let Value::Cell(cell) = frame.at(place) else { panic!("it is no cell") };
                cell.replace(text);
            }
            Statement::Send(place, value) => {
                let text = self.text(frame, value);
                frame.at(place).queue().borrow_mut().push_back(text);
            }
            Statement::Branch(one, other) => {
                let taken = if self.coins.bool() { one } else { other };
                self.statements(frame, taken)?;
            }
            Statement::Twice(body) => (0..2).try_for_each(|_| self.statements(frame, body))?,
            Statement::Change(callee, arguments, place) if frame.fuel > 0 => {
                let arguments = [self.values(frame, arguments), vec![frame.at(place).clone()]].concat();
                *frame.at(place) = self.call(*callee, frame.fuel - 1, arguments).1.unwrap();
            }
            Statement::Change(..) => {}
            Statement::Sink(sink, value) => {
                let is_secret = self.text(frame, value);
                *self.sinks.entry(*sink).or_default() |= is_secret;
            }
        }
        Ok(())
    }

    fn text(&mut self, frame: &mut Frame<'p>, expression: &'p Expr) -> IsSecret {
        self.value(frame, expression).shows_secret()
    }

    fn values(&mut self, frame: &mut Frame<'p>, expressions: &'p [Expr]) -> Vec<Value<'p>> {
        expressions.iter().map(|expression| self.value(frame, expression)).collect()
    }

    fn value(&mut self, frame: &mut Frame<'p>, expression: &'p Expr) -> Value<'p> {
        match expression {
            Expr::Innocent => Value::Text(false),
            Expr::Secret => Value::Text(true),
            Expr::Read(place) => frame.at(place).clone(),
            Expr::Concat(one, other) => Value::Text(self.text(frame, one) | self.text(frame, other)),
            Expr::Debug(value) => Value::Text(self.text(frame, value)),
            Expr::Record(_, fields) => Value::Parts(self.values(frame, fields)),
            Expr::Collection(_, element) => Value::Parts(vec![self.value(frame, element)]),
            Expr::Last(_, collection) => self.value(frame, collection).parts().pop().unwrap(),
            Expr::Success(text) => Value::Outcome(Ok(self.text(frame, text))),
            Expr::Failure(text) => Value::Outcome(Err(self.text(frame, text))),
            Expr::SuccessOf(outcome) => Value::Text(self.value(frame, outcome).outcome() == Ok(true)),
            Expr::FailureOf(outcome) => Value::Text(self.value(frame, outcome).outcome() == Err(true)),
            Expr::NewCell(text) => Value::Cell(Rc::new(RefCell::new(self.text(frame, text)))),
            Expr::Load(place) => Value::Text(frame.at(place).shows_secret()),
            Expr::NewChannel => Value::Channel(Rc::default()),
            Expr::Receive(place) => Value::Text(frame.at(place).queue().borrow_mut().pop_front() == Some(true)),
            Expr::Closure { parameter, body, .. } => Value::Closure(Rc::new((frame.clone(), *parameter, body))),
            Expr::Apply(place, argument) => {
                let Value::Closure(closure) = frame.at(place).clone() else { panic!("it is no closure") };
                let mut inner = closure.0.clone();
                inner.variables.insert(closure.1, self.value(frame, argument));
                self.block(&mut inner, closure.2)
            }
            Expr::Either(one, other) => {
                let taken = if self.coins.bool() { one } else { other };
                self.value(frame, taken)
            }
            Expr::Call(callee, arguments, _) if frame.fuel > 0 => {
                let arguments = self.values(frame, arguments);
                self.call(*callee, frame.fuel - 1, arguments).0
            }
            Expr::Call(_, _, otherwise) => self.value(frame, otherwise),
        }
    }
}
