"""The `mem` notebook: ids, sections, batches and upkeep."""

import re

import pytest

from agent import Agent
from chat_protocols import MODEL
from chat_script import Say
from chat_support import Provider, keep_on_loopback
from helpers import query
from support.model import cached_model

GUIDE = "# Title\nintro\n## Install\npip it\n```\n# no heading\n```\n#### Deep\n## Use\nrun it\n"
DAY_MS = 86_400_000


@pytest.fixture(scope="module")
def provider(shared_home):
    keep_on_loopback(shared_home)
    return Provider(shared_home)


@pytest.fixture(scope="module")
def config(provider):
    return {
        "chat": {"providers": {"local": provider.entry()}},
        "tools": {"ot_llm": {"provider": "local", "model": MODEL}},
        "profiles": {"reader": {"read_only": True}},
    }


@pytest.fixture(autouse=True)
def notes(agent):
    agent.text(
        "if mem.count():\n    mem.delete('*', confirm=True)\n"
        f"mem.write('docs/guide', {GUIDE!r}, category='rule', tags=['t', 'u'], relevance=8)\n"
        "mem.write('docs/a/b', 'one (1)\\ntwo\\none é')\n"
        "mem.write('hosts', 'servers:\\n- {name: a, port: 80}\\n- {name: b, up: true}')"
    )


def said(agent, call):
    """The exact text of a call, with each id as `ID`."""
    (text,) = agent.value(f"[mem.{call}]")
    return re.sub(r"(?<=id=)[0-9a-f]{8}", "ID", text)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (
            "toc('docs/guide')",
            "Table of Contents (3 sections, 11 lines)\n\n"
            "  1. Title (lines 1-2)\n  2. Install (lines 3-8)\n  3. Use (lines 9-11)",
        ),
        ("toc('hosts')", "No sections found"),
        ("slice('docs/guide', ['USE', 1, '4:4'])", "## Use\nrun it\n\n\n# Title\nintro\n\npip it"),
        (
            "slice_batch([{'topic': 'docs/guide', 'select': [1, ':1']}, {'topic': 'no', 'select': 1}])",
            "Sliced 1 memory\n\n---\n\n# docs/guide [Section 1, :1]\n\n# Title\nintro\n\n# Title"
            "\n\n---\n\n# no [Section 1]\n\nError: No note has the topic no",
        ),
        ("read_batch(tags=['u'])", f"Read 1 memory\n\n---\n\n# docs/guide\n\n{GUIDE}"),
        (
            "read_batch('docs', limit=1)",
            "Read 1 memory of 2; raise limit for the rest\n\n---\n\n# docs/a/b\n\none (1)\ntwo\none é",
        ),
        ("read_batch('none/')", "No memories found matching filters"),
        ("context(limit=1)", f"Context: 1 memories loaded\n\n## docs/guide [rule]\n{GUIDE}\n"),
        (
            "list(format='tree')",
            "(all)  (mem_count=3)\n├── docs/  (mem_count=2)\n│   ├── a/  (mem_count=1)\n"
            "│   │   └── b  (id=ID len=17 category=note)\n"
            f"│   └── guide  (id=ID len={len(GUIDE)} sec=3 rel=8 category=rule tags=t|u)\n"
            "└── hosts  (id=ID len=52 category=note)",
        ),
        (
            "list('docs/', format='tree', depth=1, limit=1)",
            "docs/  (mem_count=1)\n└── a/  (mem_count=1)\n... 1 more; raise limit",
        ),
        (
            "update_batch('one', '1')",
            "Dry run: 1 memories would be updated:\n\n  docs/a/b (2 occurrences) id=ID...",
        ),
        ("update_batch('one', '1', 'hosts')", "No memories contain 'one'"),
        ("decay()", "Decay preview (3 memories, half_life=30d):\n\n  No changes needed"),
        ("flush()", "No background embeddings pending"),
        ("stale()", "No file-backed memories found"),
        ("search('one', extract=3)[0]['preview']", "one…"),
        ("search('intro', extract=0)[0]['preview']", GUIDE),
        ("query('hosts', 'servers[*].name')['result']", '[\n  "a",\n  "b"\n]'),
        ("query('hosts', 'servers[0].port')['result']", "80"),
        (
            "stats()",
            "Memory Statistics:\n\n  Total memories: 3\n  History entries: 0\n  Total content: 146 chars\n"
            "  Avg content: 49 chars\n  Max content: 77 chars\n\nEmbeddings: disabled\n  With embeddings: 0\n"
            "  Without embeddings: 3\n  Pending in queue: 0\n  Embedding errors: 0\n\n"
            "Categories:\n  note: 2\n  rule: 1\n\nTopics:\n  docs/: 2\n  hosts/: 1",
        ),
    ],
)
def test_answers(agent, call, expected):
    assert said(agent, call) == expected


@pytest.mark.parametrize(
    ("call", "code"),
    [
        ("read('hosts', mode='toc')", "INVALID_PARAMETERS"),
        ("read('hosts', id='absent')", "NOT_FOUND"),
        ("append('hosts', 'x', id='absent')", "NOT_FOUND"),
        ("delete()", "INVALID_PARAMETERS"),
        ("delete(' ', confirm=True)", "INVALID_PARAMETERS"),
        ("delete('hosts', id='')", "NOT_FOUND"),
        ("write('a', 'x', relevance=11)", "INVALID_PARAMETERS"),
        ("read_batch()", "INVALID_PARAMETERS"),
        ("read_batch('docs', ids=['a'])", "INVALID_PARAMETERS"),
        ("read_batch(ids=['absent'])", "NOT_FOUND"),
        ("slice('docs/guide', [1, 9])", "NOT_FOUND"),
        ("query('hosts', 'absent')", "NOT_FOUND"),
        ("query('hosts', '[[')", "INVALID_PARAMETERS"),
        ("query('docs/a/b', 'a')", "INVALID_PARAMETERS"),
        ("update_batch('', 'x', dry_run=False)", "INVALID_PARAMETERS"),
        ("update_batch('i', 'x' * 1_500_000, dry_run=False)", "LIMIT_EXCEEDED"),
        ("reindex()", "NOT_CONFIGURED"),
    ],
)
def test_a_mistake_changes_nothing(agent, call, code):
    before = agent.value("mem.export()")
    assert agent.error_code(f"mem.{call}") == code
    assert agent.value("mem.export()") == before


def test_an_id_names_a_note_for_all_its_life(agent):
    facts = agent.value("mem.read('docs/guide'); mem.inspect('docs/guide')")
    id = facts.pop("id")
    assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", facts.pop("created_at")) and facts.pop(
        "updated_at"
    )
    labels = {"topic": "docs/guide", "category": "rule", "tags": ["t", "u"], "relevance": 8}
    assert facts == labels | {"access_count": 1, "toc_entry_count": 3}
    agent.text(f"mem.write('docs/guide', '# A', toc=False); mem.update('', '# B', id={id!r})")
    agent.text(f"mem.append('hosts', 'C', id={id[:8]!r})")
    assert said(agent, f"read('', id={id!r})") == "# B\n\nC"
    assert said(agent, "toc('docs/guide')") == "No sections found"
    assert said(agent, f"read_batch(ids=[{id!r}], meta=True)").endswith(f"\nID: {id}\n\n# B\n\nC")
    assert agent.value(f"[mem.delete(id={id!r}), mem.count()]") == [1, 2]


def test_grep_with_context_and_plain_text(agent):
    first = {"topic": "docs/a/b", "line": 1, "text": "one (1)"}
    assert agent.value("mem.grep('(', fixed_strings=True)") == [first]
    found = agent.value("mem.grep('one', context=1, max_per_memory=1)")
    assert found == [first | {"before": [], "after": ["two"]}]


def test_a_replacement_keeps_the_text_before_and_is_searchable(agent):
    done = said(agent, "update_batch('one', 'uno', dry_run=False)")
    assert done == "Updated 1 memories: replaced 'one' with 'uno'"
    note = agent.value("mem.read('docs/a/b', meta=True)")
    assert (note["content"], note["previous"]) == ("uno (1)\ntwo\nuno é", "one (1)\ntwo\none é")
    assert agent.value("[len(mem.search('uno')), len(mem.search('one'))]") == [1, 0]


def test_decaying_twice_is_decaying_once(agent, shared_home):
    database = shared_home.data_dir() / "pegboard.db"
    query(database, "UPDATE notes SET created_at = created_at - ? WHERE relevance = 8", 30 * DAY_MS)
    assert said(agent, "decay()").endswith("\n\n  docs/guide: 8 -> 4 (age=30.0d, accessed=0x)")
    assert said(agent, "decay(dry_run=False)") == "Applied decay to 1 memories (half_life=30d)"
    assert said(agent, "decay(dry_run=False)") == "Applied decay to 0 memories (half_life=30d)"
    assert agent.value("mem.inspect('docs/guide')")["relevance"] == 4


def test_the_most_read_come_first_and_a_read_only_client_leaves_no_trace(agent, shared_home):
    reader = Agent(shared_home, args=["--profile", "reader"])
    reader.text("mem.read('docs/a/b'); mem.read('docs/a/b')")
    agent.text("mem.read('hosts')")
    assert re.findall(r"## (\S+) \[", said(reader, "context()")) == ["hosts", "docs/guide", "docs/a/b"]
    for call in (
        "decay(False)",
        "update_batch('a', 'b')",
        "export(output='n.yaml')",
        "snap('s')",
        "refresh()",
    ):
        assert reader.error_code(f"mem.{call}") == "NOT_AUTHORIZED", call
    assert list(shared_home.project.iterdir()) == []
    assert len(reader.value("mem.export()")) == 3


def test_asking_sends_the_note_to_the_model(agent, provider):
    provider.will([Say("With pip")])
    answer = agent.value("mem.ask('docs/guide', 'How is it installed?')")
    assert answer == {
        "topic": "docs/guide",
        "result": [{"question": "How is it installed?", "answer": "With pip"}],
    }
    assert GUIDE in provider.request.body["messages"][-1]["content"]


def test_reindexing_embeds_what_was_written_before_the_model_came(home):
    home.configure()
    home.cli("run", "mem.write('a', 'Ferns'); mem.write('b', 'Lunch')")
    home.cli("stop")
    home.configure(search={"model_dir": str(cached_model())})
    agent = Agent(home)
    assert said(agent, "reindex()") == "Dry run: would embed 2 of 2 memories without embeddings"
    assert said(agent, "reindex(limit=1, dry_run=False)") == "Embedded 1 of 2 memories without embeddings"
    assert "enabled\n  With embeddings: 1\n  Without embeddings: 1\n" in said(agent, "stats()")
    assert said(agent, "reindex('a')") == "All memories already have embeddings"


def test_settings(home):
    settings = {"tags_whitelist": ["ok"], "redaction_patterns": [r"PIN \d+"], "decay_half_life_days": 9}
    home.configure(tools={"mem": settings | {"search_limit": 1, "search_extract": 2}})
    (home.project / "n.yaml").write_text("memories: [{topic: c, content: PIN 3}]")
    agent = Agent(home)
    agent.text("mem.write('a', 'my PIN 1', tags='ok'); mem.append('b', 'my PIN 2'); mem.index('n.yaml')")
    assert [note["content"] for note in agent.value("mem.export()")] == [*["my [REDACTED]"] * 2, "[REDACTED]"]
    assert "tools.mem.tags_whitelist" in agent.error("mem.update('a', tags=['no'])")
    assert [hit["preview"] for hit in agent.value("mem.search('my')")] == ["my…"]
    assert "half_life=9d" in said(agent, "decay()")
