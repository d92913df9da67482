//! The files that are never copied, though code may import them or git may track them.

use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet};

const PATTERNS: [&str; 8] = [
    "**/{.env,.env.*,*.env}",
    "**/*.{pem,key,p12,pfx,jks,keystore,tfvars,tfstate}",
    "**/{id_rsa,id_ecdsa,id_ed25519}",
    "**/{.npmrc,.pypirc,.netrc,.git-credentials,credentials}",
    "**/*{credential,secret,service*account}*.{json,yaml,yml,toml}",
    "**/{token,auth}.json",
    "**/{.ssh,.aws,.kube,.gnupg}/**",
    // Tools keep their tokens in hidden folders.
    "**/.*/**/*.json",
];

/// It is safe to say yes too often: an export links to such a file instead.
pub(crate) fn may_hold_credentials(name: &str) -> bool {
    static GLOBS: LazyLock<GlobSet> = LazyLock::new(|| {
        let globs = PATTERNS.map(|pattern| {
            let glob =
                GlobBuilder::new(pattern).literal_separator(true).case_insensitive(true).build();
            glob.expect("a test uses each pattern")
        });
        GlobSet::new(globs).expect("a test uses each pattern")
    });
    GLOBS.is_match(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_tokens_are_known_by_their_names() {
        for name in [
            ".env",
            "web/.env.local",
            "tls/server.pem",
            "prod.auto.tfvars",
            "keys/id_rsa",
            ".npmrc",
            "src/serviceAccountKey.json",
            "token.json",
            "dotfiles/.aws/config",
            ".docker/config.json",
        ] {
            assert!(may_hold_credentials(name), "{name}");
        }
    }

    #[test]
    fn code_about_credentials_is_not() {
        for name in ["src/credentials.rs", "secrets/index.ts", "secrets/package.json", "env.py"] {
            assert!(!may_hold_credentials(name), "{name}");
        }
    }
}
