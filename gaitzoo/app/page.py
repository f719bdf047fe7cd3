"""The page's layout, in place of the paper's PyQt window."""

from typing import Any

import gradio as gr

from gaitzoo.app import actions
from gaitzoo.gallery.gallery import Gallery

UNUSED_UPLOADS = (60, 600)  # checked every minute, and deleted after ten
INTRODUCTION = """# gaitzoo
Clips stay on this machine and are deleted after use. Enrol only people who have agreed to it,
and do not rest a decision about a person on a match."""


def build_page(gallery: Gallery) -> gr.Blocks:
    def enrolled() -> Any:
        people = gallery.people()
        choices = [(f"{name} ({n} walk{'s' * (n != 1)})", name) for name, n in people.items()]
        return gr.Radio(choices, value=None, label=f"Enrolled people: {len(people)}")

    def identify(upload: str) -> tuple[str, None]:
        return actions.answer(lambda: actions.identify(gallery, upload), [upload]), None

    def enroll(name: str, uploads: list[str] | None) -> tuple[str, Any]:
        if not name.strip() or not uploads:  # what has been uploaded stays for the next try
            return actions.answer(lambda: {"error": "Give a name and one clip or more."}), gr.skip()
        return actions.answer(lambda: actions.enroll(gallery, name, uploads), uploads), None

    def forget(name: str | None) -> tuple[str, Any]:
        return actions.answer(lambda: actions.forget(gallery, name)), enrolled()

    with gr.Blocks(title="gaitzoo", analytics_enabled=False, delete_cache=UNUSED_UPLOADS) as page:
        gr.Markdown(INTRODUCTION)
        with gr.Tabs(selected="identify" if gallery.people() else "enrol"):
            with gr.Tab("Enrol", id="enrol"):
                name = gr.Textbox(label="Name", max_lines=1)
                clips = gr.File(
                    label="Clips of them walking",
                    file_count="multiple",
                    height=160,
                    elem_id="clips",
                )
                add = gr.Button("Enrol this person", variant="primary")
                added = gr.HTML(elem_id="added", min_height=60)
            with gr.Tab("Identify", id="identify"):
                clip = gr.File(label="A clip of one person walking", height=160, elem_id="clip")
                found = gr.HTML(elem_id="found", min_height=60)
            with gr.Tab("People", id="people") as listing:
                chosen = enrolled()
                remove = gr.Button("Forget this person", variant="stop")
                removed = gr.HTML(elem_id="removed")
        # One action at a time: each uses every core, and they share the gallery's index.
        alone: dict[str, Any] = {"concurrency_id": "gallery", "api_visibility": "undocumented"}
        add.click(enroll, [name, clips], [added, clips], **alone)
        clip.upload(identify, clip, [found, clip], **alone)
        listing.select(enrolled, None, chosen, **alone)
        remove.click(forget, chosen, [removed, chosen], **alone)
    return page
