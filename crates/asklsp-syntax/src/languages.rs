//! The table of languages.

use asklsp_text::Kind;
use tree_sitter_language::LanguageFn;

use crate::{
    components,
    doc_tags::DocTag,
    macros::{self, Hidden},
    prefilter::Use,
};

pub(crate) struct Language {
    pub name: &'static str,
    pub family: &'static str,
    pub extensions: &'static [&'static str],
    pub file_names: &'static [&'static str],
    pub parser: LanguageFn,
    /// Read as one file, in which the first pattern to declare a node wins.
    pub queries: &'static [&'static str],
    /// Tokens that, at the start of a line, begin a top-level declaration; punctuation begins a
    /// decorator. Parsing starts afresh at them after a syntax error.
    pub openers: &'static [&'static str],
    /// Surroundings in which a word declares nothing. Leaving them out only costs speed.
    pub uses: &'static [Use],
    /// The tags by which a comment declares something.
    pub doc_tags: &'static [DocTag],
    /// Whether a macro can declare a name that it is given.
    pub has_macros: bool,
    pub is_of_components: bool,
    /// Finds the macros, or the markup, that the parser is not to see.
    pub find_macros: Option<fn(&str) -> Hidden>,
}

impl Language {
    /// What a row has unless it says otherwise.
    const fn parsed_by(parser: LanguageFn) -> Language {
        Language {
            name: "",
            family: "",
            extensions: &[],
            file_names: &[],
            parser,
            queries: &[],
            openers: &[],
            uses: &[],
            doc_tags: &[],
            has_macros: false,
            is_of_components: false,
            find_macros: None,
        }
    }

    /// Whether a file of this name and extension is written in the language.
    pub fn covers(&self, file_name: &str, extension: Option<&str>) -> bool {
        extension.is_some_and(|extension| self.extensions.contains(&extension))
            || self.file_names.contains(&file_name)
    }
}

macro_rules! queries {
    ($($name:literal),+) => { &[$(include_str!(concat!("../queries/", $name, ".scm"))),+] };
}

pub(crate) static LANGUAGES: &[Language] = &[
    Language {
        name: "rust",
        family: "rust",
        extensions: &["rs"],
        queries: queries!("rust"),
        openers: &[
            "#", "pub", "fn", "impl", "struct", "enum", "trait", "mod", "use", "const", "static",
            "type", "async", "unsafe",
        ],
        uses: &[
            (r"[.=(<|+:]|->|=>|\s(let|return|match|if|in|as)", r"[;,)(?.]"),
            (r"[.=(<|]|[^:]:|->|=>|\s(let|return|match|if|in|as)", ""),
            ("", r"[.?!]|::[\w{*]"),
            (r"\n[ \t]*(pub(\(\w+\))? )?use [\w\s:{},*]*", ""),
            // A call as a statement: a variant is followed by a comma or a brace.
            (r#"\n[^\n/"]*[;{}]\s*"#, r#"\([^()\n/"]*\)[;.?]"#),
        ],
        has_macros: true,
        ..Language::parsed_by(tree_sitter_rust::LANGUAGE)
    },
    Language {
        name: "python",
        family: "python",
        extensions: &["py", "pyi", "pyw"],
        file_names: &["SConstruct", "SConscript"],
        queries: queries!("python"),
        openers: &["@", "def", "class", "async"],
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
        ..Language::parsed_by(tree_sitter_python::LANGUAGE)
    },
    Language {
        name: "typescript",
        family: "typescript",
        extensions: &["ts", "mts", "cts"],
        queries: queries!("ecmascript", "typescript"),
        openers: ECMASCRIPT_OPENERS,
        uses: ECMASCRIPT_USES,
        ..Language::parsed_by(tree_sitter_typescript::LANGUAGE_TYPESCRIPT)
    },
    Language {
        name: "tsx",
        family: "typescript",
        extensions: &["tsx"],
        queries: queries!("ecmascript", "typescript", "jsx"),
        openers: ECMASCRIPT_OPENERS,
        uses: ECMASCRIPT_USES,
        ..Language::parsed_by(tree_sitter_typescript::LANGUAGE_TSX)
    },
    Language {
        name: "vue",
        family: "typescript",
        extensions: &["vue"],
        queries: queries!("ecmascript", "typescript", "jsx"),
        openers: ECMASCRIPT_OPENERS,
        is_of_components: true,
        find_macros: Some(components::find_in_vue),
        ..Language::parsed_by(tree_sitter_typescript::LANGUAGE_TSX)
    },
    Language {
        name: "svelte",
        family: "typescript",
        extensions: &["svelte"],
        queries: queries!("ecmascript", "typescript"),
        openers: ECMASCRIPT_OPENERS,
        is_of_components: true,
        find_macros: Some(components::find_in_svelte),
        ..Language::parsed_by(tree_sitter_typescript::LANGUAGE_TYPESCRIPT)
    },
    Language {
        name: "astro",
        family: "typescript",
        extensions: &["astro"],
        queries: queries!("ecmascript", "typescript"),
        openers: ECMASCRIPT_OPENERS,
        is_of_components: true,
        find_macros: Some(components::find_in_astro),
        ..Language::parsed_by(tree_sitter_typescript::LANGUAGE_TYPESCRIPT)
    },
    Language {
        name: "javascript",
        family: "typescript",
        extensions: &["js", "jsx", "mjs", "cjs"],
        queries: queries!("ecmascript", "javascript", "jsx"),
        openers: ECMASCRIPT_OPENERS,
        uses: ECMASCRIPT_USES,
        doc_tags: &[(Kind::Type, r"@(?:typedef(?:\s*\{[^@]*\})?|callback)\s+([\w$\x80-\xff]+)")],
        ..Language::parsed_by(tree_sitter_javascript::LANGUAGE)
    },
    Language {
        name: "go",
        family: "go",
        extensions: &["go"],
        queries: queries!("go"),
        openers: &["func", "type", "var", "const"],
        uses: &[
            (r"[-.=+<>|&!:*\[\]]|\s(return|go|defer|range|if|case|switch)", ""),
            ("", r"[.{]|:[ \t]*([^f \t]|f[^u])"),
            (r#"=[^;{\n"'`/]*"#, ""),
        ],
        ..Language::parsed_by(tree_sitter_go::LANGUAGE)
    },
    Language {
        name: "c",
        family: "c",
        extensions: &["c"],
        queries: queries!("c", "c-family"),
        uses: &[C_OPERAND, C_OBJECT],
        has_macros: true,
        find_macros: Some(macros::find_in_c),
        ..Language::parsed_by(tree_sitter_c::LANGUAGE)
    },
    Language {
        name: "cpp",
        family: "c",
        extensions: &[
            "cpp", "cc", "cxx", "c++", "C", "h", "hpp", "hh", "hxx", "h++", "H", "ipp", "inl",
            "tpp", "cu", "cuh",
        ],
        queries: queries!("cpp", "c-family"),
        uses: &[C_OPERAND, C_OBJECT],
        has_macros: true,
        find_macros: Some(macros::find_in_c),
        ..Language::parsed_by(tree_sitter_cpp::LANGUAGE)
    },
    Language {
        name: "java",
        family: "java",
        extensions: &["java"],
        queries: queries!("java"),
        uses: &[(r"[^.]\.|[=(!|+]|\s(new|return|throw|extends|implements)", ""), ("", r"\.")],
        find_macros: Some(macros::find_in_java),
        ..Language::parsed_by(tree_sitter_java::LANGUAGE)
    },
    #[cfg(feature = "csharp")]
    Language {
        name: "csharp",
        family: "csharp",
        extensions: &["cs", "csx"],
        queries: queries!("csharp"),
        uses: &[(r"[=(!|+]|\s(new|return|throw|await)", ""), (r"\.", r"[.,)]"), ("", r"\.")],
        find_macros: Some(macros::find_in_csharp),
        ..Language::parsed_by(tree_sitter_c_sharp::LANGUAGE)
    },
    #[cfg(feature = "ruby")]
    Language {
        name: "ruby",
        family: "ruby",
        extensions: &["rb", "rake", "gemspec", "ru", "rbi"],
        file_names: &["Gemfile", "Rakefile", "Guardfile", "Vagrantfile"],
        queries: queries!("ruby"),
        uses: &[(r"=|\sreturn", r"[.(]")],
        ..Language::parsed_by(tree_sitter_ruby::LANGUAGE)
    },
    #[cfg(feature = "php")]
    Language {
        name: "php",
        family: "php",
        extensions: &["php", "phtml"],
        queries: queries!("php"),
        uses: &[(r"->|::|\s(new|return|extends|implements)", "")],
        doc_tags: &[
            (Kind::Method, r"@method\s[^(\n]*?([\w\x80-\xff]+)\("),
            (Kind::Property, r"@property(?:-read|-write)?\s[^$\n]*\$([\w\x80-\xff]+)"),
            (Kind::Type, r"@(?:phpstan|psalm)-type\s+([\w\x80-\xff]+)"),
        ],
        ..Language::parsed_by(tree_sitter_php::LANGUAGE_PHP)
    },
    #[cfg(feature = "kotlin")]
    Language {
        name: "kotlin",
        family: "kotlin",
        extensions: &["kt", "kts"],
        queries: queries!("kotlin"),
        uses: &[(r"=|\sreturn", ""), ("", r"\.")],
        ..Language::parsed_by(tree_sitter_kotlin_ng::LANGUAGE)
    },
    #[cfg(feature = "swift")]
    Language {
        name: "swift",
        family: "swift",
        extensions: &["swift"],
        queries: queries!("swift"),
        uses: &[(r"=|->|\sreturn", ""), ("", r"\.")],
        ..Language::parsed_by(tree_sitter_swift::LANGUAGE)
    },
    #[cfg(feature = "lua")]
    Language {
        name: "lua",
        family: "lua",
        extensions: &["lua"],
        queries: queries!("lua"),
        uses: &[(r"[=(]|\sreturn", ""), ("", r"\.|:\w+\(")],
        doc_tags: &[(
            Kind::Type,
            r"^---\s*@(?:class|alias|enum)\s+(?:\(\w+\)\s*)?([\w.\x80-\xff]+)",
        )],
        ..Language::parsed_by(tree_sitter_lua::LANGUAGE)
    },
    #[cfg(feature = "bash")]
    Language {
        name: "bash",
        family: "bash",
        extensions: &["sh", "bash"],
        file_names: &[".bashrc", ".bash_profile", ".bash_aliases", ".profile", "PKGBUILD"],
        queries: queries!("bash"),
        uses: &[(r"\$\{?", "")],
        ..Language::parsed_by(tree_sitter_bash::LANGUAGE)
    },
    #[cfg(feature = "dart")]
    Language {
        name: "dart",
        family: "dart",
        extensions: &["dart"],
        queries: queries!("dart"),
        uses: &[(r"=|=>|\s(new|return|await|extends|implements)", "")],
        ..Language::parsed_by(tree_sitter_dart::LANGUAGE)
    },
    #[cfg(feature = "elixir")]
    Language {
        name: "elixir",
        family: "elixir",
        extensions: &["ex", "exs"],
        queries: queries!("elixir"),
        uses: &[(r"=|\|>", "")],
        ..Language::parsed_by(tree_sitter_elixir::LANGUAGE)
    },
    #[cfg(feature = "hcl")]
    Language {
        name: "hcl",
        family: "hcl",
        extensions: &["tf", "tfvars", "hcl"],
        queries: queries!("hcl"),
        uses: &[(r"\.", "")],
        ..Language::parsed_by(tree_sitter_hcl::LANGUAGE)
    },
    #[cfg(feature = "scala")]
    Language {
        name: "scala",
        family: "scala",
        extensions: &["scala", "sc"],
        queries: queries!("scala"),
        uses: &[(r"\s(new|return|extends)", ""), ("", r"\.")],
        ..Language::parsed_by(tree_sitter_scala::LANGUAGE)
    },
    #[cfg(feature = "zig")]
    Language {
        name: "zig",
        family: "zig",
        extensions: &["zig"],
        queries: queries!("zig"),
        uses: &[(r"[=.]|\s(return|try)", ""), ("", r"\.")],
        ..Language::parsed_by(tree_sitter_zig::LANGUAGE)
    },
];

const C_OPERAND: Use = (r"[.=!|+?\[]|->|\s(return|case)", "");
const C_OBJECT: Use = (r"[(,;{]|[^\\\r]\r?\n", r"->|\.");

const ECMASCRIPT_OPENERS: &[&str] =
    &["@", "export", "function", "async", "class", "interface", "type", "const", "let"];

const ECMASCRIPT_USES: &[Use] = &[
    // `exports.name = ..` declares, and so does `...name` in a pattern.
    (r"[^.]\.", r"[^\s={/]"),
    (
        r"[<|&?!]|=>|[\s(](new|return|await|typeof|extends|implements|instanceof|throw|case)",
        r"[^= \t]|==",
    ),
    (r"[(=:]", r"\("),
    (r"[(=]", r"[.,);]"),
    (r"\n[ \t]*import [\w \t,*]*(\{[\w\s,]*)?", ""),
];
