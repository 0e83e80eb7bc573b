//! The helpers of a row that make the ends of a boundary.

use super::Builder;
use super::rows::Expansion;
use crate::{Boundary, End, Mount, NodeId, Offer, Op, Port, Proxy, Request, Term};

impl Builder {
    /// The request that a chain of calls starts with.
    fn request_behind(&self, node: NodeId) -> Option<NodeId> {
        const MAX_STEPS: usize = 64;
        let earlier = |&node: &NodeId| match &self[node].op {
            Op::Pass(inner) | Op::Returned { value: inner, .. } | Op::Unwrap(_, inner) => Some(*inner),
            Op::Merge(all) | Op::Blend(all) => all.first().copied(),
            Op::Call(call) => Some(call.arguments.first()?.value),
            _ => None,
        };
        std::iter::successors(Some(node), earlier).take(MAX_STEPS).find(|&node| matches!(self[node].op, Op::Request(_)))
    }
}

impl Expansion<'_> {
    pub(super) fn end(&mut self, end: End, terms: &[Term]) -> Option<NodeId> {
        let values: Vec<_> = match (end, terms) {
            (End::Bind, [statement, Term::Port(Port::All)]) => {
                let given = self.operands[usize::from(self.has_receiver)..].iter().map(|one| Some(one.value));
                [self.read(statement)].into_iter().chain(given).collect()
            }
            _ => terms.iter().map(|term| self.read(term)).collect(),
        };
        let (value, call) = (|index: usize| values.get(index).copied().flatten(), self.call);
        let word = |index: usize| if let Some(Term::Text(word)) = terms.get(index) { Some(*word) } else { None };
        let op = match end {
            End::Request => {
                let method = value(1).map(|method| self.builder.written_in_place(method));
                let method =
                    method.or_else(|| (terms.len() > 1).then(|| self.builder.text("GET", Vec::new(), self.at)));
                Op::Request(Box::new(Request {
                    call,
                    boundary: Boundary::Http,
                    address: value(0)?,
                    method,
                    body: value(2),
                }))
            }
            End::Send => {
                let request = self.builder.request_behind(value(0)?)?;
                if let Op::Request(request) = &mut self.builder.nodes[request.0 as usize].op {
                    request.body = value(1);
                }
                return None;
            }
            End::Ask => {
                let boundary = word(0)?.parse().ok()?;
                Op::Request(Box::new(Request { call, boundary, address: value(1)?, method: None, body: value(2) }))
            }
            End::Route => {
                let address = value(2).unwrap_or_else(|| self.builder.text("", Vec::new(), self.at));
                let (router, method, reply, handler, incoming) =
                    (value(0), value(1), value(3)?, value(4), self.incoming);
                Op::Offer(Box::new(Offer {
                    boundary: Boundary::Http,
                    router,
                    method,
                    address,
                    reply,
                    handler,
                    incoming,
                }))
            }
            End::Offer => {
                let (boundary, address, reply) = (word(0)?.parse().ok()?, value(1)?, value(2)?);
                let (handler, incoming) = (value(3), self.incoming);
                Op::Offer(Box::new(Offer { boundary, router: None, method: None, address, reply, handler, incoming }))
            }
            End::Incoming => {
                self.incoming = Some(self.builder.add(Op::Incoming, self.at));
                return self.incoming;
            }
            End::Router => Op::Router(value(0)),
            End::Mount => Op::Mount(Box::new(Mount { parent: value(0)?, prefix: value(1), child: value(2)? })),
            End::Proxy => {
                let base = value(0).unwrap_or_else(|| self.builder.nothing());
                Op::Proxy(Box::new(Proxy { base, raw: word(1)?, decoded: word(2)? }))
            }
            End::Across => Op::Across(word(0)?, value(1)?),
            End::Sql => {
                let statement = (self.builder.read_sql?)(self.builder.template(value(0)?)?)?;
                let row = self.builder.statement(call, statement, self.at);
                value(1).into_iter().for_each(|all| self.builder.bind_all(row, all, self.at));
                return Some(row);
            }
            End::Bind => {
                let given: Vec<_> = values.iter().skip(1).flatten().copied().collect();
                if let ([all], Some(Term::Port(Port::All))) = (&given[..], terms.get(1)) {
                    self.builder.bind_all(value(0)?, *all, self.at);
                }
                return Some(self.builder.bind(value(0)?, &given, self.at));
            }
        };
        Some(self.builder.add(op, self.at))
    }
}
