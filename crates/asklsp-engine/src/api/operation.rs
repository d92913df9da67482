//! The table of operations, from which the CLI and the MCP tool are built.

use serde::{Deserialize, Serialize};

/// What an operation takes as [`Query::arguments`](crate::Query::arguments).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArgumentKind {
    /// One target.
    Target,
    /// Two targets.
    TwoTargets,
    /// A question, in any number of arguments.
    Words,
    /// A target and a new name.
    TargetAndName,
    /// A file or folder, and where it is to go.
    PathAndDestination,
    /// One file or folder.
    Path,
    /// Any number of files and folders.
    Paths,
    /// Part of a name, or nothing.
    Pattern,
    /// A git revision, or nothing.
    Revision,
}

macro_rules! operations {
    ($($variant:ident $command:literal $name:literal $arguments:ident $noun:literal $about:literal;)*) => {
        /// A kind of question.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Operation {
            $(#[doc = $about] #[serde(rename = $name)] $variant,)*
        }

        impl Operation {
            /// Every operation.
            pub const ALL: &[Operation] = &[$(Operation::$variant,)*];

            /// Its CLI command.
            pub fn command(self) -> &'static str {
                match self { $(Operation::$variant => $command,)* }
            }

            /// Its name in MCP and JSON.
            pub fn name(self) -> &'static str {
                match self { $(Operation::$variant => $name,)* }
            }

            /// What it is asked about.
            pub fn argument_kind(self) -> ArgumentKind {
                match self { $(Operation::$variant => ArgumentKind::$arguments,)* }
            }

            /// What it answers, in one line.
            pub fn about(self) -> &'static str {
                match self { $(Operation::$variant => $about,)* }
            }

            /// Whether the content of its answer is a patch.
            pub fn gives_a_patch(self) -> bool {
                matches!(self, Operation::Rename | Operation::Move)
            }

            /// Whether its answer can be drawn as a diagram.
            pub fn gives_a_graph(self) -> bool {
                use Operation::*;
                matches!(self, Callers | Callees | Trace | Impact | Implementations | Subtypes | Supertypes)
            }

            /// What one of its results is called.
            pub(crate) fn noun(self) -> &'static str {
                match self { $(Operation::$variant => $noun,)* }
            }
        }
    };
}

// Each line gives the variant, the CLI command, the name in MCP and JSON, the arguments, what one
// result is called, and the help.
operations! {
    Explore "explore" "explore" Words "piece" "The source that bears on a question, a bug report or an error message";
    Definition "def" "goToDefinition" Target "definition" "Where a symbol is declared, with its signature";
    References "refs" "findReferences" Target "reference" "Every use of a symbol, declarations included";
    Hover "hover" "hover" Target "description" "A symbol's type and documentation";
    Show "show" "readSymbol" Target "declaration" "One symbol's source";
    Implementations "impls" "goToImplementation" Target "implementation" "What implements a type or overrides a method";
    Item "item" "prepareCallHierarchy" Target "callable" "The callable at a target";
    Callers "callers" "incomingCalls" Target "caller" "The functions that call a symbol, with their call sites";
    Callees "callees" "outgoingCalls" Target "callee" "The functions that a function calls, with the call sites";
    Trace "trace" "trace" TwoTargets "path" "The shortest chains of calls from one function to another";
    TypeDefinition "typedef" "goToTypeDefinition" Target "type" "Where a symbol's type is declared";
    Supertypes "supertypes" "supertypes" Target "supertype" "What a type extends or implements";
    Subtypes "subtypes" "subtypes" Target "subtype" "What extends or implements a type";
    Outline "outline" "documentSymbol" Path "symbol" "A file's symbols as a tree, or a folder's top-level ones";
    Find "find" "workspaceSymbol" Pattern "symbol" "Symbols by name, best first; with no name, a map of the workspace";
    Check "check" "diagnostics" Paths "problem" "The problems of paths; with none, what uncommitted changes broke";
    Rename "rename" "previewRename" TargetAndName "edit" "A patch for `git apply` that renames a symbol; writes nothing";
    Move "move" "previewMove" PathAndDestination "edit" "A patch for `git apply` that moves a file or folder and mends its imports; writes nothing";
    Impact "impact" "impact" Revision "changed symbol" "The symbols that a diff changes, their callers, and the tests that reach them";
}
