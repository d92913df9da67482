//! The table of languages.

use tree_sitter_language::LanguageFn;

use crate::prefilter::Use;

pub(crate) struct Language {
    pub name: &'static str,
    pub family: &'static str,
    pub extensions: &'static [&'static str],
    pub file_names: &'static [&'static str],
    pub parser: LanguageFn,
    /// Read as one file, in which the first pattern to declare a node wins.
    pub queries: &'static [&'static str],
    /// Surroundings in which a word declares nothing. Leaving them out only costs speed.
    pub uses: &'static [Use],
}

macro_rules! queries {
    ($($name:literal),+) => { &[$(include_str!(concat!("../queries/", $name, ".scm"))),+] };
}

pub(crate) static LANGUAGES: &[Language] = &[
    Language {
        name: "rust",
        family: "rust",
        extensions: &["rs"],
        file_names: &[],
        parser: tree_sitter_rust::LANGUAGE,
        queries: queries!("rust"),
        uses: &[
            (r"[.=(<|+:]|->|=>|\s(let|return|match|if|in|as)", r"[;,)(?.]"),
            (r"[.=(<|]|[^:]:|->|=>|\s(let|return|match|if|in|as)", ""),
            ("", r"[.?!]|::[\w{*]"),
            (r"\n[ \t]*(pub(\(\w+\))? )?use [\w\s:{},*]*", ""),
            // A call as a statement: a variant is followed by a comma or a brace.
            (r#"\n[^\n/"]*[;{}]\s*"#, r#"\([^()\n/"]*\)[;.?]"#),
        ],
    },
    Language {
        name: "python",
        family: "python",
        extensions: &["py", "pyi", "pyw"],
        file_names: &["SConstruct", "SConscript"],
        parser: tree_sitter_python::LANGUAGE,
        queries: queries!("python"),
        uses: &[
            (
                r"[-.+/%<>|&^~@{]|\s(return|yield|await|raise|assert|in|is|not|and|or|if|elif|else|as|with|except)",
                "",
            ),
            ("", r"\."),
            (r"[=:,(\[*]|[^\\\r]\r?\n", r"[(\[]"),
            (r"[=:]", r"\r?\n"),
            (r#"\w\([^()\n'"]*"#, ""),
            (r"\n[ \t]*(from|import) [\w \t.,]*(\([\w\s,]*)?", ""),
        ],
    },
    Language {
        name: "typescript",
        family: "typescript",
        extensions: &["ts", "mts", "cts"],
        file_names: &[],
        parser: tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        queries: queries!("ecmascript", "typescript"),
        uses: ECMASCRIPT_USES,
    },
    Language {
        name: "tsx",
        family: "typescript",
        extensions: &["tsx"],
        file_names: &[],
        parser: tree_sitter_typescript::LANGUAGE_TSX,
        queries: queries!("ecmascript", "typescript", "jsx"),
        uses: ECMASCRIPT_USES,
    },
    Language {
        name: "javascript",
        family: "typescript",
        extensions: &["js", "jsx", "mjs", "cjs"],
        file_names: &[],
        parser: tree_sitter_javascript::LANGUAGE,
        queries: queries!("ecmascript", "javascript", "jsx"),
        uses: ECMASCRIPT_USES,
    },
    Language {
        name: "go",
        family: "go",
        extensions: &["go"],
        file_names: &[],
        parser: tree_sitter_go::LANGUAGE,
        queries: queries!("go"),
        uses: &[
            (r"[-.=+<>|&!:*\[\]]|\s(return|go|defer|range|if|case|switch)", ""),
            ("", r"[.{:]"),
            (r"[(,]", r"\)"),
        ],
    },
    Language {
        name: "c",
        family: "c",
        extensions: &["c"],
        file_names: &[],
        parser: tree_sitter_c::LANGUAGE,
        queries: queries!("c-family", "c"),
        uses: &[(r"[.=!|+?\[]|->|\s(return|case)", "")],
    },
];

const ECMASCRIPT_USES: &[Use] = &[
    // `exports.name = ..` declares, and so does `...name` in a pattern.
    (r"[^.]\.", r"[(),;\[]|\.\w"),
    (
        r"[<|&?!]|=>|\s(new|return|await|typeof|extends|implements|instanceof|throw|case)",
        r"[^\s=(]|\s+[^\s=(]",
    ),
    (r"[(=<|&?!:]|=>|\s(new|return|await|throw)", r"\("),
    (r"[(=]", r"[.,);]"),
    (r"\n[ \t]*import [\w \t,*]*(\{[\w\s,]*)?", ""),
];
