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
    /// Tokens that, at the start of a line, begin a top-level declaration; punctuation begins a
    /// decorator. Parsing starts afresh at them after a syntax error.
    pub openers: &'static [&'static str],
    /// Surroundings in which a word declares nothing. Leaving them out only costs speed.
    pub uses: &'static [Use],
}

impl Language {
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
        file_names: &[],
        parser: tree_sitter_rust::LANGUAGE,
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
    },
    Language {
        name: "python",
        family: "python",
        extensions: &["py", "pyi", "pyw"],
        file_names: &["SConstruct", "SConscript"],
        parser: tree_sitter_python::LANGUAGE,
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
    },
    Language {
        name: "typescript",
        family: "typescript",
        extensions: &["ts", "mts", "cts"],
        file_names: &[],
        parser: tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        queries: queries!("ecmascript", "typescript"),
        openers: ECMASCRIPT_OPENERS,
        uses: ECMASCRIPT_USES,
    },
    Language {
        name: "tsx",
        family: "typescript",
        extensions: &["tsx"],
        file_names: &[],
        parser: tree_sitter_typescript::LANGUAGE_TSX,
        queries: queries!("ecmascript", "typescript", "jsx"),
        openers: ECMASCRIPT_OPENERS,
        uses: ECMASCRIPT_USES,
    },
    Language {
        name: "javascript",
        family: "typescript",
        extensions: &["js", "jsx", "mjs", "cjs"],
        file_names: &[],
        parser: tree_sitter_javascript::LANGUAGE,
        queries: queries!("ecmascript", "javascript", "jsx"),
        openers: ECMASCRIPT_OPENERS,
        uses: ECMASCRIPT_USES,
    },
    Language {
        name: "go",
        family: "go",
        extensions: &["go"],
        file_names: &[],
        parser: tree_sitter_go::LANGUAGE,
        queries: queries!("go"),
        openers: &["func", "type", "var", "const"],
        uses: &[
            (r"[-.=+<>|&!:*\[\]]|\s(return|go|defer|range|if|case|switch)", ""),
            ("", r"[.{:]"),
            (r#"=[^;{\n"'`/]*"#, ""),
        ],
    },
    Language {
        name: "c",
        family: "c",
        extensions: &["c"],
        file_names: &[],
        parser: tree_sitter_c::LANGUAGE,
        queries: queries!("c-family", "c"),
        openers: &[],
        uses: &[C_OPERAND, C_OBJECT],
    },
    Language {
        name: "cpp",
        family: "c",
        extensions: &[
            "cpp", "cc", "cxx", "c++", "C", "h", "hpp", "hh", "hxx", "h++", "H", "ipp", "inl",
            "tpp", "cu", "cuh",
        ],
        file_names: &[],
        parser: tree_sitter_cpp::LANGUAGE,
        queries: queries!("cpp", "c-family"),
        openers: &[],
        uses: &[C_OPERAND, C_OBJECT],
    },
    Language {
        name: "java",
        family: "java",
        extensions: &["java"],
        file_names: &[],
        parser: tree_sitter_java::LANGUAGE,
        queries: queries!("java"),
        openers: &[],
        uses: &[(r"[^.]\.|[=(!|+]|\s(new|return|throw|extends|implements)", ""), ("", r"\.")],
    },
    #[cfg(feature = "csharp")]
    Language {
        name: "csharp",
        family: "csharp",
        extensions: &["cs", "csx"],
        file_names: &[],
        parser: tree_sitter_c_sharp::LANGUAGE,
        queries: queries!("csharp"),
        openers: &[],
        uses: &[(r"[=(!|+]|\s(new|return|throw|await)", ""), (r"\.", r"[.,)]"), ("", r"\.")],
    },
    #[cfg(feature = "ruby")]
    Language {
        name: "ruby",
        family: "ruby",
        extensions: &["rb", "rake", "gemspec", "ru", "rbi"],
        file_names: &["Gemfile", "Rakefile", "Guardfile", "Vagrantfile"],
        parser: tree_sitter_ruby::LANGUAGE,
        queries: queries!("ruby"),
        openers: &[],
        uses: &[(r"=|\sreturn", r"[.(]")],
    },
    #[cfg(feature = "php")]
    Language {
        name: "php",
        family: "php",
        extensions: &["php", "phtml"],
        file_names: &[],
        parser: tree_sitter_php::LANGUAGE_PHP,
        queries: queries!("php"),
        openers: &[],
        uses: &[(r"->|::|\s(new|return|extends|implements)", "")],
    },
    #[cfg(feature = "kotlin")]
    Language {
        name: "kotlin",
        family: "kotlin",
        extensions: &["kt", "kts"],
        file_names: &[],
        parser: tree_sitter_kotlin_ng::LANGUAGE,
        queries: queries!("kotlin"),
        openers: &[],
        uses: &[(r"=|\sreturn", ""), ("", r"\.")],
    },
    #[cfg(feature = "swift")]
    Language {
        name: "swift",
        family: "swift",
        extensions: &["swift"],
        file_names: &[],
        parser: tree_sitter_swift::LANGUAGE,
        queries: queries!("swift"),
        openers: &[],
        uses: &[(r"=|->|\sreturn", ""), ("", r"\.")],
    },
    #[cfg(feature = "lua")]
    Language {
        name: "lua",
        family: "lua",
        extensions: &["lua"],
        file_names: &[],
        parser: tree_sitter_lua::LANGUAGE,
        queries: queries!("lua"),
        openers: &[],
        uses: &[(r"[=(]|\sreturn", ""), ("", r"[.:]")],
    },
    #[cfg(feature = "bash")]
    Language {
        name: "bash",
        family: "bash",
        extensions: &["sh", "bash"],
        file_names: &[".bashrc", ".bash_profile", ".bash_aliases", ".profile", "PKGBUILD"],
        parser: tree_sitter_bash::LANGUAGE,
        queries: queries!("bash"),
        openers: &[],
        uses: &[(r"\$\{?", "")],
    },
];

const C_OPERAND: Use = (r"[.=!|+?\[]|->|\s(return|case)", "");
const C_OBJECT: Use = (r"[(,;{]|[^\\\r]\r?\n", r"->|\.");

const ECMASCRIPT_OPENERS: &[&str] =
    &["@", "export", "function", "async", "class", "interface", "type", "const", "let"];

const ECMASCRIPT_USES: &[Use] = &[
    // `exports.name = ..` declares, and so does `...name` in a pattern.
    (r"[^.]\.", r"[^\s={/]"),
    (r"[<|&?!]|=>|[\s(](new|return|await|typeof|extends|implements|instanceof|throw|case)", ""),
    (r"[(=:]", r"\("),
    (r"[(=]", r"[.,);]"),
    (r"\n[ \t]*import [\w \t,*]*(\{[\w\s,]*)?", ""),
];
