//! Makes a random program that is well typed.

use fastrand::Rng;

use super::program::{Block, Expr, Place, Program, Signature, Statement, Type};

const FUNCTIONS: usize = 5;
const NESTING: usize = 2;

#[derive(Clone, Copy)]
struct Variable {
    id: usize,
    ty: Type,
    is_mutable: bool,
}

struct Generator {
    rng: Rng,
    signatures: Vec<Signature>,
    scope: Vec<Variable>,
    /// What the function or closure that is being made returns.
    result: Type,
    variables: usize,
    sinks: usize,
}

pub fn program(seed: u64) -> Program {
    let (rng, signatures, scope) = (Rng::with_seed(seed), Vec::new(), Vec::new());
    let mut generator = Generator { rng, signatures, scope, result: Type::Text, variables: 0, sinks: 0 };
    generator.signatures = (0..FUNCTIONS).map(|index| generator.signature(index)).collect();
    let functions = (0..FUNCTIONS).map(|index| generator.function(index)).collect();
    Program { functions }
}

impl Generator {
    fn any_type(&mut self) -> Type {
        if self.rng.u8(0..5) == 0 { Type::Text } else { self.rng.choice(Type::ALL).unwrap() }
    }

    fn fresh(&mut self) -> usize {
        self.variables += 1;
        self.variables
    }

    fn declare(&mut self, ty: Type) -> usize {
        let id = self.fresh();
        self.scope.push(Variable { id, ty, is_mutable: true });
        id
    }

    fn signature(&mut self, index: usize) -> Signature {
        let count = if index == 0 { 0 } else { self.rng.usize(1..3) };
        let parameters = (0..count).map(|_| (self.fresh(), self.any_type())).collect();
        let changed = (index > 0 && self.rng.bool()).then(|| (self.fresh(), self.any_type()));
        Signature { parameters, changed, result: self.any_type() }
    }

    fn function(&mut self, index: usize) -> (Signature, Block) {
        let signature = self.signatures[index].clone();
        let given = signature.parameters.iter().chain(&signature.changed);
        self.scope = given.map(|&(id, ty)| Variable { id, ty, is_mutable: true }).collect();
        let block = self.block(signature.result, if index == 0 { 24 } else { 4 }, NESTING);
        (signature, block)
    }

    fn block(&mut self, result: Type, length: usize, depth: usize) -> Block {
        let outer = std::mem::replace(&mut self.result, result);
        let statements = (0..length).map(|_| self.statement(depth)).collect();
        let block = Block { statements, result: self.expression(result, depth) };
        self.result = outer;
        block
    }

    fn inner_statements(&mut self, depth: usize) -> Vec<Statement> {
        let length = self.scope.len();
        let statements = (0..self.rng.usize(1..3)).map(|_| self.statement(depth - 1)).collect();
        self.scope.truncate(length);
        statements
    }

    fn place(&mut self, wanted: Type, is_changed: bool) -> Option<Place> {
        let usable = self.scope.iter().filter(|one| one.is_mutable || !is_changed);
        let mut places: Vec<_> = usable.map(|one| (Place { variable: one.id, fields: Vec::new() }, one.ty)).collect();
        let mut next = 0;
        while let Some((place, ty)) = places.get(next).cloned() {
            for (index, &(name, ty)) in ty.fields().iter().enumerate() {
                places.push((Place { fields: [place.fields.clone(), vec![(index, name)]].concat(), ..place }, ty));
            }
            next += 1;
        }
        places.retain(|one| one.1 == wanted);
        self.rng.choice(places).map(|one| one.0)
    }

    fn statement(&mut self, depth: usize) -> Statement {
        loop {
            if let Some(statement) = self.try_statement(depth) {
                return statement;
            }
        }
    }

    fn try_statement(&mut self, depth: usize) -> Option<Statement> {
        let ty = self.any_type();
        Some(match self.rng.u8(0..20) {
            0..4 => {
                let value = self.expression(ty, depth);
                Statement::Let(self.declare(ty), ty, value)
            }
            4 if self.result == Type::Outcome => {
                let value = self.expression(Type::Outcome, depth);
                Statement::Try(self.declare(Type::Text), value)
            }
            5..8 => Statement::Assign(self.place(ty, true)?, self.expression(ty, depth)),
            8 => Statement::Append(self.place(Type::Text, true)?, self.expression(Type::Text, depth)),
            9 | 10 => Statement::Push(ty, self.place(ty, true)?, self.expression(ty.element()?, depth)),
            11 if depth > 0 && ty != Type::Map => {
                let (element, list, outer) = (ty.element()?, self.place(ty, true)?, self.scope.clone());
                self.scope.retain(|one| one.id != list.variable);
                let each = Statement::EachMut(self.declare(element), list, self.inner_statements(depth));
                self.scope = outer;
                each
            }
            12 => Statement::Store(self.place(Type::Cell, false)?, self.expression(Type::Text, depth)),
            13 => Statement::Send(self.place(Type::Channel, false)?, self.expression(Type::Text, depth)),
            14 if depth > 0 && self.rng.bool() => Statement::Twice(self.inner_statements(depth)),
            14 if depth > 0 => Statement::Branch(self.inner_statements(depth), self.inner_statements(depth)),
            15 | 16 => {
                let callee = self.rng.usize(1..FUNCTIONS);
                let place = self.place(self.signatures[callee].changed?.1, true)?;
                Statement::Change(callee, self.arguments(callee, depth), place)
            }
            17.. => {
                self.sinks += 1;
                Statement::Sink(self.sinks - 1, self.expression(Type::Text, depth.min(1)))
            }
            _ => return None,
        })
    }

    fn arguments(&mut self, callee: usize, depth: usize) -> Vec<Expr> {
        let parameters = self.signatures[callee].parameters.clone();
        parameters.into_iter().map(|(_, ty)| self.expression(ty, depth.saturating_sub(1))).collect()
    }

    fn expression(&mut self, ty: Type, depth: usize) -> Expr {
        loop {
            if let Some(expression) = self.try_expression(ty, depth) {
                return expression;
            }
        }
    }

    fn inner(&mut self, ty: Type, depth: usize) -> Box<Expr> {
        Box::new(self.expression(ty, depth.saturating_sub(1)))
    }

    fn try_expression(&mut self, ty: Type, depth: usize) -> Option<Expr> {
        Some(match self.rng.u8(0..16) {
            0..5 => Expr::Read(self.place(ty, false)?),
            5 if depth > 0 => Expr::Either(self.inner(ty, depth), self.inner(ty, depth)),
            6..9 if depth > 0 => {
                let gives_it =
                    |&one: &usize| self.signatures[one].result == ty && self.signatures[one].changed.is_none();
                let callees: Vec<_> = (1..FUNCTIONS).filter(gives_it).collect();
                let callee = self.rng.choice(callees)?;
                Expr::Call(callee, self.arguments(callee, depth), self.inner(ty, 0))
            }
            9..11 => self.literal(ty, depth),
            11 if depth > 0 && ty == Type::Pair => Expr::Last(Type::Pairs, self.inner(Type::Pairs, depth)),
            11.. if depth > 0 && ty == Type::Text => self.text_from_others(depth)?,
            _ => return None,
        })
    }

    fn literal(&mut self, ty: Type, depth: usize) -> Expr {
        match ty {
            Type::Text if self.rng.u8(0..4) == 0 => Expr::Secret,
            Type::Text => Expr::Innocent,
            Type::Pair | Type::Nest => {
                Expr::Record(ty, ty.fields().iter().map(|one| *self.inner(one.1, depth)).collect())
            }
            Type::Texts | Type::Map => Expr::Collection(ty, self.inner(Type::Text, depth)),
            Type::Pairs => Expr::Collection(ty, self.inner(Type::Pair, depth)),
            Type::Outcome if self.rng.bool() => Expr::Success(self.inner(Type::Text, depth)),
            Type::Outcome => Expr::Failure(self.inner(Type::Text, depth)),
            Type::Cell => Expr::NewCell(self.inner(Type::Text, depth)),
            Type::Channel => Expr::NewChannel,
            Type::Closure => self.closure(depth),
        }
    }

    fn closure(&mut self, depth: usize) -> Expr {
        let outer = self.scope.clone();
        self.rng.shuffle(&mut self.scope);
        self.scope.truncate(2);
        self.scope.iter_mut().for_each(|captured| captured.is_mutable = false);
        let (captures, parameter) = (self.scope.iter().map(|one| one.id).collect(), self.declare(Type::Text));
        let body = Box::new(self.block(Type::Text, depth.min(1), depth.saturating_sub(1)));
        self.scope = outer;
        Expr::Closure { captures, parameter, body }
    }

    fn text_from_others(&mut self, depth: usize) -> Option<Expr> {
        let shown = self.rng.choice([Type::Pair, Type::Texts, Type::Pairs, Type::Map, Type::Outcome])?;
        Some(match self.rng.u8(0..10) {
            0 => Expr::Concat(self.inner(Type::Text, depth), self.inner(Type::Text, depth)),
            1 => Expr::Debug(self.inner(shown, depth)),
            2 => Expr::Last(Type::Texts, self.inner(Type::Texts, depth)),
            3 => Expr::Last(Type::Map, self.inner(Type::Map, depth)),
            4 => Expr::SuccessOf(self.inner(Type::Outcome, depth)),
            5 => Expr::FailureOf(self.inner(Type::Outcome, depth)),
            6 => Expr::Load(self.place(Type::Cell, false)?),
            7 => Expr::Receive(self.place(Type::Channel, false)?),
            _ => Expr::Apply(self.place(Type::Closure, false)?, self.inner(Type::Text, depth)),
        })
    }
}
