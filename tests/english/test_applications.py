"""The words of applications, held to their rows on a small system."""

import pytest

from codewitness.answering.dispatch import answer_question
from tests.support import write_tree


@pytest.fixture(scope="module")
def ask(indexed):
    with indexed.session("clinic") as session:
        yield lambda question: answer_question(session, question)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("what columns does the pets table have", "age title"),
        ("properties of Pet", "age"),
        ("which service owns the pets table", "clinic-pets"),
        ("endpoints of the gateway", "isUp"),
        ("what handles POST /pets", "admitPet"),
        ("POST and GET routes under /pets", "admitPet listPets"),
        ("what is injected into PetController", "Kennel KennelService"),
        ("who calls occupants", "listPets"),
        ("who uses occupants", "listPets"),
        ("who calls KennelService", "admitPet"),
        ("which service methods are never called", "sweepOut"),
        ("methods of PetController that return a List", "listPets"),
        ("what does PetController inject", "Kennel KennelService"),
        ("abstract classes", "Named Shape Solid Widget"),
        ("static classes", "Money"),
        ("list the records", "Receipt"),
        ("extension methods", "Doubled"),
        ("who uses Money", "Ring"),
        ("methods that take a Receipt", "Refund"),
        ("functions with a parameter of type Cube", "grow"),
        ("which routes need @Secured", "isUp"),
        ("which routes don't require Secured", "listPets admitPet"),
        ("list the migrations", "0001_first"),
        ("which pages are there", "page"),
        ("list the hooks", "useFee"),
        ("list the mappers", "fee.mapper"),
        ("who imports fee.mapper", "fee.mapper.test billing"),
        ("which tests call toFee", "fee.mapper.test"),
        ("typescript functions with no tests", "toRefund useFee userName"),
        ("where does 'No beds left' come from", "freeBeds"),
        ("who calls db.session.commit", "is_full"),
        ("where is MOST_PETS used", "is_full"),
        ("who uses RATES.daily", "toFee BillSchema"),
        ("functions with a try/except block", "is_full"),
        ("which files have TODO comments", "billing"),
        ("fields annotated with @Min", "age"),
        ("which files import RATES", "billing"),
        ("what does billing.ts import", "fee.mapper zod"),
        ("which project files does billing.ts import", "fee.mapper"),
        ("base classes of Shape", "ABC"),
        ("methods with a Receipt parameter", "Refund"),
        ("which methods are transactional", "freeBeds"),
        ("which endpoints require authentication", "isUp"),
        ("which routes can be reached without logging in", "listPets admitPet"),
        ("list the zod schemas", "BillSchema DueSchema"),
        ("classes in the billing service", "BillSchema DueSchema MonthlyInvoiceView"),
        ("where is the invoice view defined", "MonthlyInvoiceView"),
        ("properties of Till", "Float Takings"),
        ("methods of Till", "Ring Print Refund"),
        ("what is in Limits", "MOST_PETS"),
        ("fields of Pet, including inherited ones", "age title"),
        ("which controllers are there for pets", "PetController"),
        ("Name the subclasses of Named, excluding pets tests", "Pet"),
        ("methods of Named", ""),
        ("list the enums", "Size"),
        ("which functions use measure_up", "fit"),
        ("where is Plugin used", "limits"),
        ("list the test files", "fee.mapper.test TillTests"),
        ("list the tests in tills/", "Balances"),
        ("what does BillSchema import", "fee.mapper zod"),
        ("where is volume defined", "volume"),
        ("which table is Pet mapped to", "Pet"),
        ("which version of zod is pinned", "zod"),
        ("functions only called by tests", "toFee"),
        ("functions with no callers in web/src", "useFee userName"),
        ("methods that are never overridden in PetController", "PetController listPets admitPet"),
    ],
)
def test_a_question_gives_exactly_its_rows(ask, question, expected):
    answer = ask(question)
    assert answer.outcome == "answered"
    assert {row["name"] for row in answer.rows} == set(expected.split())


@pytest.mark.parametrize(
    ("question", "column", "expected"),
    [
        ("how many endpoints does each service have", "name", {"clinic-pets": 2, "clinic-api-gateway": 1}),
        ("how many routes per controller", "name", {"PetController": 2, "HealthController": 1}),
        ("which controller has the most endpoints", "name", {"PetController": 2}),
        ("number of endpoints by http method", "method", {"GET": 2, "POST": 1}),
    ],
)
def test_routes_are_counted_by_what_holds_them(ask, question, column, expected):
    assert {row[column]: row["count"] for row in ask(question).rows} == expected


def test_a_folder_is_as_large_as_its_files(ask):
    lines = {row["path"]: row["count"] for row in ask("lines of code per folder").rows}
    assert (lines["web/src/"], lines["tills/"]) == (7, 9)


def test_a_group_that_ties_with_the_first_is_admitted(ask):
    assert "tie" in [caveat.code for caveat in ask("which file has the most classes").caveats]
    assert "tie" not in [caveat.code for caveat in ask("which file has the most routes").caveats]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("where is freeBeds defined and who calls it", {("subject", "freeBeds"), ("caller", "admitPet")}),
        ("where is RATES defined, and where is it used?", {("subject", "RATES"), ("user", "toFee")}),
        ("what happens when I POST to /pets", {("subject", "admitPet"), ("callee", "freeBeds")}),
    ],
)
def test_all_that_is_asked_about_one_symbol_is_explained(ask, question, expected):
    assert expected <= {(row["role"], row["name"]) for row in ask(question).rows}


@pytest.mark.parametrize(
    "question", ["which controllers call sweepOut", "what constants are in shapes.py", "who creates Solid"]
)
def test_a_doubtful_reading_that_finds_nothing_is_declined_and_can_be_asked_exactly(ask, question):
    answer = ask(question)
    assert answer.outcome == "unanswerable"
    exact = ask(answer.suggestions[0])
    assert (exact.outcome, exact.rows) == ("answered", [])


@pytest.mark.parametrize(
    "question",
    [
        "what is the difference between Pet and Named",
        "Are there hidden costs I should know about? Give me the files.",
        "which functions talk to the zod API",
        "find empty catch blocks",
        "outgoing http calls",
        "trace listPets down to the database",
        "where is bcrypt used",
        "search endpoints",
        "which functions ignore errors",
        "what database do we use",
        "how many tests are there",
        "fields of type String",
        "who handles Kennel",
        "properties of Hamster",
    ],
)
def test_what_the_index_cannot_tell_is_not_answered(ask, question):
    assert ask(question).outcome in ("unanswerable", "not_found")


@pytest.mark.parametrize(
    "question", ["where is `daily` defined", "what goes in app.config", "which routes need session_db"]
)
def test_a_name_is_called_missing_only_if_no_file_has_it(ask, question):
    assert ask(question).outcome == ("not_found" if "session_db" in question else "unanswerable")


def test_a_text_is_cited_at_its_line(ask):
    answer = ask("who calls db.session.commit")
    assert ("tools/limits.py", 5, 5) in {(each.path, each.start_line, each.end_line) for each in answer.evidence}
    assert "by_text" in [caveat.code for caveat in answer.caveats]


def test_a_list_by_names_is_not_called_complete_but_its_restatement_is(ask):
    answer = ask("list the controllers")
    assert (answer.complete, answer.caveats[0].code) == (False, "approximate")
    assert ask(answer.interpretation).complete


def test_a_list_of_fields_admits_that_it_leaves_out_inherited_ones(ask):
    assert (ask("fields of Pet").complete, ask("fields of Named").complete) == (False, True)


def test_source_is_taken_over_its_build_output_and_the_answer_says_so(ask):
    answer = ask("where is userName defined")
    assert [row["path"] for row in answer.rows] == ["web/src/fee.mapper.ts"]
    assert "dist" in next(caveat.message for caveat in answer.caveats if caveat.code == "namesake")


def test_a_count_that_leaves_out_a_link_between_projects_is_not_complete(witness, tmp_path):
    manifest = "--- pyproject.toml\n[project]\nname = '{}'\nversion = '1'\ndependencies = [{}]\n"
    library = manifest.format("tills", "") + "--- tills/__init__.py\ndef ring(): ...\ndef close(): ring()\n"
    user = manifest.format("store", "'tills'") + "--- store.py\nfrom tills import ring\ndef sell(): ring()\n"
    witness.index(write_tree(tmp_path / "tills", library), project="tills")
    witness.index(write_tree(tmp_path / "store", user), project="store")
    with witness.session(["tills", "store"]) as session:
        assert answer_question(session, "who calls ring").complete
        for question in ("functions with more than 1 caller", "the most called functions"):
            answer = answer_question(session, question)
            assert (answer.complete, [caveat.code for caveat in answer.caveats[:1]]) == (False, ["uncounted_link"])


@pytest.mark.parametrize(
    ("question", "column", "expected"),
    [
        ("which env vars configure email", "variable", ["MAIL_HOST", "SMTP_PORT"]),
        ("which templates include _header.html", "path", ["site/templates/quiz.html"]),
        ("what database do we use", "text", ['DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}']),
        ("what is MAX_PAGE_SIZE set to", "source", ["MAX_PAGE_SIZE = 50"]),
        ("which library do we use for thumbnails", "name", ["@aws-sdk/client-s3", "sharp"]),
        (
            "what's in package.json",
            "name",
            ["@aws-sdk/client-s3", "dynamoose", "nodemailer", "passport-local", "sharp"],
        ),
    ],
)
def test_the_rows_hold_what_only_the_files_say(indexed, question, column, expected):
    with indexed.session("school") as session:
        assert sorted(row[column] for row in answer_question(session, question).rows) == expected


def test_a_list_of_functions_admits_a_callback_that_has_no_name(indexed):
    with indexed.session("school") as session:
        assert answer_question(session, "which functions call check").complete is False


def test_a_text_is_not_shown_from_a_file_of_secrets(witness, tmp_path):
    witness.index(write_tree(tmp_path / "tree", "--- a.py\nb = 'hunter2'\n--- secrets.html\nhunter2\n"))
    assert [row["path"] for row in witness.analyse("occurrences", text="hunter2").rows] == ["a.py"]


def test_a_program_starts_at_its_main_and_not_at_its_routes(indexed):
    with indexed.session("shop") as session:
        assert {row["name"] for row in answer_question(session, "where does the app start").rows} == {"worker", "main"}


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("where is ErrFull returned", {"Put"}),
        ("who calls Put", {"Keep"}),
        ("private methods of Album", {"sort"}),
        ("which methods of Album are never called", {"sort", "show"}),
        ("any TODOs?", {"goBack", "Album"}),
        ("which server actions are there", {"rename"}),
        ("which files are client components", {"Album"}),
        ("how long is a link valid", {"LINK_EXPIRY_HOURS"}),
        ("do we have health checks", {"DiskHealthCheck"}),
        ("I keep getting photoTooLarge, where is that thrown?", {"refuse"}),
        ("which test file covers thumbnail.js", {"thumbnail.test"}),
    ],
)
def test_a_question_in_an_idiom_gives_its_rows(indexed, question, expected):
    with indexed.session("school") as session:
        assert {row["name"] for row in answer_question(session, question).rows} == expected
