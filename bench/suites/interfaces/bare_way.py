"""The requests that a bare language server has for asklsp's operations."""

from typing import Any

from bench.errors import UnsupportedError
from bench.lsp import Lsp
from bench.process import timed
from bench.report import Sample
from bench.rpc import RpcError
from bench.suites.interfaces.operations import Operation, new_name
from bench.suites.interfaces.subjects import Subject
from bench.suites.interfaces.ways import Way
from bench.symbols import Symbol

# Method not found, and the invalid request that some servers call it.
NO_SUCH_METHOD = (-32601, -32600)
AT_A_POSITION = {
    "def": "definition",
    "hover": "hover",
    "typedef": "typeDefinition",
    "impls": "implementation",
    "item": "prepareCallHierarchy",
}
# The first request gives the item that the second takes.
IN_TWO_STEPS = {
    "callers": ("prepareCallHierarchy", "callHierarchy/incomingCalls"),
    "callees": ("prepareCallHierarchy", "callHierarchy/outgoingCalls"),
    "supertypes": ("prepareTypeHierarchy", "typeHierarchy/supertypes"),
    "subtypes": ("prepareTypeHierarchy", "typeHierarchy/subtypes"),
}


class BareServer(Way):
    column = "bare server"
    is_asklsp = False

    def __init__(self, lsp: Lsp) -> None:
        self.lsp = lsp

    def ask(self, operation: Operation, subject: Subject) -> Sample:
        try:
            return Sample(timed(lambda: self._request(operation, subject.symbol))[0])
        except RpcError as error:
            if error.code in NO_SUCH_METHOD:
                raise UnsupportedError from error
            raise

    def _request(self, operation: Operation, symbol: Symbol) -> Any:
        lsp = self.lsp
        match operation.command, operation.takes:
            case command, _ if command in AT_A_POSITION:
                return lsp.at(AT_A_POSITION[command], symbol)
            case command, _ if command in IN_TWO_STEPS:
                prepare, follow = IN_TWO_STEPS[command]
                return [lsp.ask(follow, item=item) for item in lsp.at(prepare, symbol) or []]
            case "refs", _:
                return lsp.references(symbol)
            case "rename", _:
                return lsp.at("rename", symbol, newName=new_name(symbol))
            case "outline", _:
                document = lsp.document(symbol.path)
                return lsp.ask("textDocument/documentSymbol", textDocument=document)
            case "find", "name":
                return lsp.ask("workspace/symbol", query=symbol.name)
        raise UnsupportedError
