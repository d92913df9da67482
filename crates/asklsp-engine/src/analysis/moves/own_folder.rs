//! Mends the paths that start at the folder of a file which moves.

use asklsp_text::{Span, words};

use super::written_paths::{PathFinder, is_path_char};
use crate::language::imports::{Context, Mending, paths};

impl PathFinder<'_> {
    /// `anchors` are where its code looks up its own folder.
    pub fn mend_paths_from_here(&self, anchors: &[u32], mending: &mut Mending) {
        let new_name = self.moved.new_path(self.name);
        if paths::folder(&new_name) == paths::folder(self.name) {
            return;
        }

        let mut open_anchors = anchors.to_vec();
        for (dot, _) in
            self.code.as_str().match_indices("./").chain(self.code.as_str().match_indices("..\""))
        {
            let token = self.code.widen((dot..dot).into(), is_path_char);
            let old = self.code.slice(token).trim_start_matches('/');
            let span = Span { start: token.end - old.len() as u32, end: token.end };
            let fixed =
                &old[..old.find('*').map_or(old.len(), |star| old[..star].rfind('/').unwrap_or(0))];
            let target = paths::join(paths::folder(self.name), fixed)
                .filter(|_| paths::is_explicitly_relative(fixed));
            let Some(context) =
                self.context(span, mending).filter(|context| *context != Context::Documentation)
            else {
                continue;
            };

            let line = self.code.line_at(span.start);
            let is_anchored = anchors.iter().any(|anchor| line.contains(*anchor));
            if !target.is_some_and(|target| is_anchored || self.exists(&target)) {
                continue;
            }
            let Some(new) = self.moved.rebased(self.name, fixed) else { continue };
            // In `join(here, "..", "data")` the path goes on in the next string.
            let is_whole = !self.code.line_after(span.end + 1).contains(['"', '\'']);
            if context == Context::Configuration && !self.name.ends_with(".sh")
                || is_anchored && is_whole
            {
                let span = Span { start: span.start, end: span.start + fixed.len() as u32 };
                mending.respell(self.name, self.code, span, &new);
                open_anchors.retain(|anchor| !line.contains(*anchor));
            } else if new != fixed && !is_anchored && fixed.contains(words::is_word_char) {
                mending.doubt(
                    self.name,
                    span.start,
                    "These paths may start at the folder of a file that moves.",
                );
            }
        }

        for anchor in open_anchors.into_iter().filter(|anchor| self.looks_outside(*anchor)) {
            mending.doubt(
                self.name,
                anchor,
                "These lines look for files from the folder of a file that moves.",
            );
        }
    }

    /// A folder that moves whole takes along all but what is above it.
    fn looks_outside(&self, anchor: u32) -> bool {
        let line = self.code.slice(self.code.line_at(anchor));
        let climbs = line.contains("..")
            || line.contains("parents")
            || ["parent", "dirname("].iter().any(|step| line.matches(step).count() > 1);
        let keeps_its_parent = paths::folder(self.moved.from) == paths::folder(self.moved.to);
        self.moved.moves(self.moved.from) || climbs && !keeps_its_parent
    }
}
