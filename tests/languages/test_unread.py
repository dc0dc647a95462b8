from codewitness.languages.unread import count_unread, dotted_names, mentions


def test_a_template_mentions_only_what_stands_in_its_code():
    page = '<p>Please save it</p>\n<b onclick="send()">{{ cart.total }}</b>\n<script>\ndraw(1 < 2)\n</script> later'
    found = mentions("page.html", page)
    assert {name: found[name] for name in ("send", "total", "draw")} == {"send": 2, "total": 2, "draw": 4}
    assert not {"save", "later"} & found.keys()


def test_configuration_keeps_dotted_names_on_their_lines_and_no_secret():
    text = "user: ada\npassword: hunter.two\njob: shop.tasks:clean\nurl: db://ada:open.sesame@host\nclass: App\\Job\n"
    assert dotted_names(text).split("\n") == ["", "", "shop.tasks:clean", "", "App\\Job"]


def test_unread_files_are_counted_by_suffix():
    paths = ["a.zig", "b.zig", "t/page.html", "c.py", "notes.txt", "logging.ini", "pom.xml", "templates/mail.txt"]
    assert count_unread(paths) == {".zig": 2, ".html": 1, ".txt": 1}


def test_a_call_in_a_templates_block_is_code():
    found = mentions("page.html", '{% block js %}\n  confirm_action("#delete")\n{% endblock %}\n<p>Please confirm.</p>')
    assert found["confirm_action"] == 2 and "confirm" not in found
