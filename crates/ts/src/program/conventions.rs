//! What a framework makes of a file by its place, or by its first line.

use ruling_ir::Boundary;
use ruling_source::path;

use super::{DefId, Namespace, Program};
use crate::library::{Handlers, LIBRARY};
use crate::outline::DEFAULT;

/// The exports that answer a request, where they are named for its method.
pub const METHODS: [&str; 5] = ["GET", "POST", "PUT", "PATCH", "DELETE"];

pub struct FileRoute {
    pub handlers: Handlers,
    pub address: String,
    /// As in `index.post.ts`.
    pub method: Option<String>,
}

impl FileRoute {
    pub fn boundary(&self) -> Boundary {
        if matches!(self.handlers, Handlers::Load | Handlers::Props) { Boundary::Page } else { Boundary::Http }
    }
}

impl Program {
    pub(crate) fn file_route(&self, id: DefId) -> Option<&FileRoute> {
        let file = self.file_number(id) as usize;
        self.routes[file].get_or_init(|| self.route_of(self.module(file))).as_ref()
    }

    pub(crate) fn routes_at(&self, boundary: Boundary) -> impl Iterator<Item = (DefId, &FileRoute)> {
        let modules = (0..self.files.len()).map(|file| self.module(file));
        modules.filter_map(move |id| Some((id, self.file_route(id).filter(|route| route.boundary() == boundary)?)))
    }

    fn route_of(&self, module: DefId) -> Option<FileRoute> {
        let file = &self.file(module).source.path;
        let (folders, mut names) = (format!("/{}/", path::parent(file)), path::stem(file).split('.'));
        let (stem, method) = (names.next()?, names.next());
        let mut rows = LIBRARY.files.iter().filter(|row| row.stem.as_ref().is_none_or(|own| own == stem));
        rows.find_map(|row| {
            folders.contains(&row.folder).then_some(())?;
            let package = self.resolver.manifests.package_around(file).map_or(0, |package| package.folder.len());
            let below = folders[package..].split_once(&format!("/{}/", row.folder))?.1;
            let has_export = |name: &str| self.scope(module).exports.contains_key(&name.into());
            if row.handlers == Handlers::Props && !LIBRARY.props_makers().any(has_export) {
                return None;
            }
            let last = Some(stem).filter(|stem| row.stem.is_none() && *stem != "index");
            // A folder in parentheses only groups others.
            let segments = row
                .prefix
                .as_deref()
                .into_iter()
                .chain(below.split('/').filter(|name| !name.starts_with(['(', '@'])))
                .chain(last);
            let address = match row.handlers {
                Handlers::Load => path::join(path::parent(file), stem),
                _ => segments.collect::<Vec<_>>().join("/"),
            };
            Some(FileRoute { handlers: row.handlers, address, method: method.map(str::to_owned) })
        })
    }

    /// Whether a request can run it, by the place of its file or by a directive.
    pub(crate) fn is_served(&self, id: DefId) -> bool {
        let module = self.module(self.file_number(id) as usize);
        let is_exported_as =
            |name: &str| self.export(module, name.into(), Namespace::Values).and_then(|one| one.def()) == Some(id);
        match self.file_route(id).map(|route| route.handlers) {
            Some(Handlers::Methods) => METHODS.into_iter().any(is_exported_as),
            Some(Handlers::Default) => is_exported_as(DEFAULT),
            _ => self.is_server_function(id) && [self[id].name.as_str(), DEFAULT].into_iter().any(is_exported_as),
        }
    }

    /// Whether a client's call of it is a request.
    pub(crate) fn is_server_function(&self, id: DefId) -> bool {
        let has_directive = |code: &str| LIBRARY.is_server_directive(code.trim_start());
        let text = self.text(id);
        let body = || memchr::memmem::find(text.as_bytes(), b") {").map_or("", |at| &text[at + 3..]);
        self.owner(id).is_none() && (has_directive(self.file(id).script()) || has_directive(body()))
    }
}
