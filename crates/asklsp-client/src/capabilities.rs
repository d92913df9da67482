//! What we tell a server that we can do, and what it says that it can.

use asklsp_text::{Unit, uri};
use camino::Utf8Path;
use serde_json::{Value, json};

use crate::{DiagnosticsMode, Spec};

/// The highest number of LSP's `SymbolKind`.
const LAST_SYMBOL_KIND: u8 = 26;

/// A request that a server may or may not have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the LSP request of that name")]
pub enum Method {
    Definition,
    Declaration,
    TypeDefinition,
    Implementation,
    References,
    Hover,
    Completion,
    DocumentSymbol,
    WorkspaceSymbol,
    Rename,
    WillRenameFiles,
    CallHierarchy,
    TypeHierarchy,
    Diagnostic,
    SemanticTokens,
}

impl Method {
    /// The method's name in the protocol.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Method::Definition => "textDocument/definition",
            Method::Declaration => "textDocument/declaration",
            Method::TypeDefinition => "textDocument/typeDefinition",
            Method::Implementation => "textDocument/implementation",
            Method::References => "textDocument/references",
            Method::Hover => "textDocument/hover",
            Method::Completion => "textDocument/completion",
            Method::DocumentSymbol => "textDocument/documentSymbol",
            Method::WorkspaceSymbol => "workspace/symbol",
            Method::Rename => "textDocument/rename",
            Method::WillRenameFiles => "workspace/willRenameFiles",
            Method::CallHierarchy => "textDocument/prepareCallHierarchy",
            Method::TypeHierarchy => "textDocument/prepareTypeHierarchy",
            Method::Diagnostic => "textDocument/diagnostic",
            Method::SemanticTokens => "textDocument/semanticTokens/full",
        }
    }

    /// Where among the server's capabilities it is announced, as a JSON pointer.
    fn capability(self) -> &'static str {
        match self {
            Method::Definition => "/definitionProvider",
            Method::Declaration => "/declarationProvider",
            Method::TypeDefinition => "/typeDefinitionProvider",
            Method::Implementation => "/implementationProvider",
            Method::References => "/referencesProvider",
            Method::Hover => "/hoverProvider",
            Method::Completion => "/completionProvider",
            Method::DocumentSymbol => "/documentSymbolProvider",
            Method::WorkspaceSymbol => "/workspaceSymbolProvider",
            Method::Rename => "/renameProvider",
            Method::WillRenameFiles => "/workspace/fileOperations/willRename",
            Method::CallHierarchy => "/callHierarchyProvider",
            Method::TypeHierarchy => "/typeHierarchyProvider",
            Method::Diagnostic => "/diagnosticProvider",
            Method::SemanticTokens => "/semanticTokensProvider",
        }
    }
}

/// The `ServerCapabilities` from the reply to `initialize`.
#[derive(Default)]
pub(crate) struct Capabilities(pub Value);

impl Capabilities {
    pub fn has(&self, method: Method) -> bool {
        self.0.pointer(method.capability()).is_some_and(is_on)
    }

    pub fn unit(&self) -> Unit {
        match self.0["positionEncoding"].as_str() {
            Some("utf-8") => Unit::Utf8,
            Some("utf-32") => Unit::Scalar,
            _ => Unit::Utf16,
        }
    }

    pub fn wants_open_close(&self) -> bool {
        self.0["textDocumentSync"]["openClose"] != false
    }

    pub fn sync_kind(&self) -> SyncKind {
        let sync = &self.0["textDocumentSync"];
        match sync.as_u64().or(sync["change"].as_u64()) {
            None | Some(0) => SyncKind::None,
            Some(2) => SyncKind::Incremental,
            Some(_) => SyncKind::Full,
        }
    }

    pub fn wants_save(&self) -> bool {
        // A bare number is from before a server could ask for saves, when every one got them.
        let sync = &self.0["textDocumentSync"];
        is_on(&sync["save"]) || sync.as_u64().is_some_and(|kind| kind > 0)
    }

    pub fn wants_text_on_save(&self) -> bool {
        self.0["textDocumentSync"]["save"]["includeText"] == true
    }
}

/// How a server takes changes to an open document.
pub(crate) enum SyncKind {
    /// It takes none, so the document must be closed and opened again.
    None,
    /// As a whole new text.
    Full,
    /// As new text for a range.
    Incremental,
}

fn is_on(capability: &Value) -> bool {
    !matches!(capability, Value::Null | Value::Bool(false))
}

pub(crate) fn folders(root: &Utf8Path) -> Value {
    let name = root.file_name().unwrap_or_default();
    json!([{"uri": uri::from_path(root), "name": name}])
}

pub(crate) fn initialize_params(spec: &Spec) -> Value {
    let mut params = json!({
        "processId": std::process::id(),
        "clientInfo": {"name": "asklsp", "version": env!("CARGO_PKG_VERSION")},
        "rootUri": uri::from_path(&spec.root),
        "rootPath": spec.root,
        "workspaceFolders": folders(&spec.root),
        "capabilities": client_capabilities(spec),
    });

    if !spec.initialization_options.is_null() {
        params["initializationOptions"] = spec.initialization_options.clone();
    }
    params
}

fn client_capabilities(spec: &Spec) -> Value {
    let links = json!({"linkSupport": true});
    let kinds = json!({"valueSet": (1..=LAST_SYMBOL_KIND).collect::<Vec<_>>()});

    let mut capabilities = json!({
        "general": {"positionEncodings": ["utf-16"]},
        "window": {"workDoneProgress": true},
        "workspace": {
            "configuration": true,
            "workspaceFolders": true,
            // jdtls moves no file unless all three are listed.
            "workspaceEdit": {
                "documentChanges": true,
                "resourceOperations": ["create", "rename", "delete"],
            },
            "fileOperations": {"willRename": true},
            "didChangeWatchedFiles": {
                "dynamicRegistration": true,
                "relativePatternSupport": true,
            },
            "diagnostics": {"refreshSupport": true},
            "symbol": {"symbolKind": kinds},
        },
        "textDocument": {
            "synchronization": {"didSave": true},
            "definition": links,
            "declaration": links,
            "typeDefinition": links,
            "implementation": links,
            "references": {},
            "completion": {},
            "rename": {},
            "callHierarchy": {},
            "typeHierarchy": {},
            "hover": {"contentFormat": ["markdown", "plaintext"]},
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": true, "symbolKind": kinds},
            "publishDiagnostics": {"versionSupport": true, "relatedInformation": true},
            "diagnostic": {"dynamicRegistration": true, "relatedInformation": true},
        },
        "experimental": {"serverStatusNotification": true},
    });

    if spec.diagnostics_mode == DiagnosticsMode::Tsserver
        && let Some(features) = capabilities["textDocument"].as_object_mut()
    {
        // Else it checks each document as it is opened, while our requests wait.
        features.remove("publishDiagnostics");
    }
    capabilities
}
