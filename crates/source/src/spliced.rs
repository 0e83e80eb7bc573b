/// Text put together from pieces of other text, such as an unescaped string or an expanded macro.
/// It remembers where each piece came from; `S` says in which source.
#[derive(Clone, Debug, Default)]
pub struct Spliced<S = ()> {
    text: String,
    pieces: Vec<Piece<S>>,
}

#[derive(Clone, Debug)]
struct Piece<S> {
    start: usize,
    source: S,
    offset: usize,
}

impl<S: Copy + Default + PartialEq> Spliced<S> {
    pub fn push(&mut self, text: &str, source: S, offset: usize) {
        let goes_on = |last: &Piece<S>| last.source == source && last.offset + self.text.len() - last.start == offset;
        if !self.pieces.last().is_some_and(goes_on) {
            self.pieces.push(Piece { start: self.text.len(), source, offset });
        }
        self.text.push_str(text);
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn origin(&self, at: usize) -> (S, usize) {
        let after = self.pieces.partition_point(|piece| piece.start <= at);
        self.pieces[..after].last().map_or((S::default(), 0), |piece| (piece.source, piece.offset + at - piece.start))
    }
}
