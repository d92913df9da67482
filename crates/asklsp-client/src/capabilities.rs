//! What we tell a server that we can do, and what it says that it can.

use std::path::Path;

use asklsp_text::{Unit, uri};
use serde_json::{Value, json};

use crate::{FinalWord, Spec};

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
    DocumentSymbol,
    WorkspaceSymbol,
    Rename,
    CallHierarchy,
    TypeHierarchy,
    Diagnostic,
}

impl Method {
    /// The method's name, and the capability that announces it.
    pub(crate) fn names(self) -> (&'static str, &'static str) {
        match self {
            Method::Definition => ("textDocument/definition", "definitionProvider"),
            Method::Declaration => ("textDocument/declaration", "declarationProvider"),
            Method::TypeDefinition => ("textDocument/typeDefinition", "typeDefinitionProvider"),
            Method::Implementation => ("textDocument/implementation", "implementationProvider"),
            Method::References => ("textDocument/references", "referencesProvider"),
            Method::Hover => ("textDocument/hover", "hoverProvider"),
            Method::DocumentSymbol => ("textDocument/documentSymbol", "documentSymbolProvider"),
            Method::WorkspaceSymbol => ("workspace/symbol", "workspaceSymbolProvider"),
            Method::Rename => ("textDocument/rename", "renameProvider"),
            Method::CallHierarchy => ("textDocument/prepareCallHierarchy", "callHierarchyProvider"),
            Method::TypeHierarchy => ("textDocument/prepareTypeHierarchy", "typeHierarchyProvider"),
            Method::Diagnostic => ("textDocument/diagnostic", "diagnosticProvider"),
        }
    }
}

#[derive(Default)]
pub(crate) struct Capabilities(pub Value);

impl Capabilities {
    pub fn has(&self, method: Method) -> bool {
        is_on(&self.0[method.names().1])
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

    /// 0 for no changes, 1 for whole texts, 2 for ranges.
    pub fn change_kind(&self) -> u64 {
        let sync = &self.0["textDocumentSync"];
        sync.as_u64().or(sync["change"].as_u64()).unwrap_or(0)
    }

    /// Whether the server wants saves, and if so whether with the text.
    pub fn wants_save(&self) -> Option<bool> {
        let save = &self.0["textDocumentSync"]["save"];
        is_on(save).then(|| save["includeText"] == true)
    }
}

fn is_on(capability: &Value) -> bool {
    !matches!(capability, Value::Null | Value::Bool(false))
}

pub(crate) fn folders(root: &Path) -> Value {
    json!([{"uri": uri::from_path(root), "name": root.file_name().unwrap_or_default().to_string_lossy()}])
}

pub(crate) fn initialize_params(spec: &Spec) -> Value {
    let links = json!({"linkSupport": true});
    let kinds = json!({"valueSet": (1..=26).collect::<Vec<u8>>()});
    let mut params = json!({
        "processId": std::process::id(),
        "clientInfo": {"name": "asklsp", "version": env!("CARGO_PKG_VERSION")},
        "rootUri": uri::from_path(&spec.root),
        "rootPath": spec.root.to_string_lossy(),
        "workspaceFolders": folders(&spec.root),
        "capabilities": {
            "general": {"positionEncodings": ["utf-16"]},
            "window": {"workDoneProgress": true},
            "workspace": {
                "configuration": true,
                "workspaceFolders": true,
                "workspaceEdit": {"documentChanges": true},
                "didChangeWatchedFiles": {"dynamicRegistration": true, "relativePatternSupport": true},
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
                "rename": {},
                "callHierarchy": {},
                "typeHierarchy": {},
                "hover": {"contentFormat": ["markdown", "plaintext"]},
                "documentSymbol": {"hierarchicalDocumentSymbolSupport": true, "symbolKind": kinds},
                "publishDiagnostics": {"versionSupport": true, "relatedInformation": true},
                "diagnostic": {"dynamicRegistration": true, "relatedInformation": true},
            },
            "experimental": {"serverStatusNotification": true},
        },
    });
    if spec.final_word == FinalWord::Tsserver
        && let Some(features) = params["capabilities"]["textDocument"].as_object_mut()
    {
        // Else it checks each document as it is opened, while our requests wait.
        features.remove("publishDiagnostics");
    }
    if !spec.initialization_options.is_null() {
        params["initializationOptions"] = spec.initialization_options.clone();
    }
    params
}
