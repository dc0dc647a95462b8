"""What the tests do in a browser."""

from contextlib import contextmanager

PATIENCE_MS = 60_000


@contextmanager
def visiting(browser, url, key=None):
    """A page with its own cookies. A script's error, a breach of the policy or a request elsewhere fails the test."""
    faults = []
    with browser.new_context(base_url=url) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        if key:
            page.goto("/sign-in")
            with page.expect_navigation():
                sign_in(page, key)
        yield page
    assert faults == []


def sign_in(page, key):
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")


def ask(page, question, project="till"):
    page.goto(f"/?project={project}")
    page.get_by_role("textbox", name="Question").fill(question)
    page.keyboard.press("Enter")
    page.wait_for_url("/answers/*")


def press(place, name):
    """Press a button of a page, or of a part of one, and wait for the next page."""
    button = place.get_by_role("button", name=name)
    with button.page.expect_navigation():
        button.click()


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)
