"""The rows of a corpus's table, in order, and the columns that are no way to ask."""

from bench.memory import MemoryRows
from bench.report import Row
from bench.suites.interfaces.operations import OPERATIONS

HOOK = "hook"
COMPILER = "compiler"

FULL_RUN = Row("The compiler's full run")
COLD_REFS = Row("Cold: `refs` of the common member")
COLD_IMPACT = Row("Cold: `impact` of a change to it")
COLD_RARE = Row("Cold: `refs` of a rare function")
RESTARTED = Row("Started again: `refs` of that function")

COMMON_REFS = Row("`refs` of the common member")
FIRST_DEFINITION = Row("`def` of a use, not asked before")
HANDSHAKE = Row("A second client: start and handshake")
SECOND_CLIENT = Row("A second client: its first `def`")

FIRST_CHECK = Row("The first `check`")
BODY_EDIT = Row("`check` of an edit in a body")
ANY_EDIT = Row("`check` of a random edit")
MEMBER_EDIT = Row("`check` once the common member is renamed")
MANIFEST_EDIT = Row("`check` of an edit to the manifest")
EDITS = [BODY_EDIT, ANY_EDIT, MEMBER_EDIT, MANIFEST_EDIT]
MISTAKE = Row("From writing an error to its report")
UNCHANGED = Row("Nothing changed")

MEMORY = MemoryRows("Own memory")

ALL = [
    *(FULL_RUN, COLD_REFS, COLD_IMPACT, COLD_RARE, RESTARTED),
    *(operation.row for operation in OPERATIONS),
    *(COMMON_REFS, FIRST_DEFINITION, HANDSHAKE, SECOND_CLIENT),
    *(FIRST_CHECK, *EDITS, MISTAKE, UNCHANGED),
    *(MEMORY.private, MEMORY.resident),
]
