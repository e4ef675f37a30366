import asyncio
import json
import re
from pathlib import Path

import httpx
import pytest
import twinmesh

ALL = ["github", "stripe", "slack", "gmail", "linear"]


def task(criterion, seed="{}", twin="stripe"):
    return (
        f"# T\n\n## Prompt\n\nWork.\n\n## Success Criteria\n\n- [code] {criterion}\n\n"
        f"## Seed State\n\n```yaml\n{seed}\n```\n\n## Config\n\ntwins: [{twin}]\n"
    )


def test_is_the_installed_wheel(root):
    assert root not in Path(twinmesh.__file__).parents
    assert Path(twinmesh.__file__).with_name("py.typed").exists()


def test_an_episode_is_graded_reset_and_forked_and_leaves_nothing(refund):
    with twinmesh.start(refund) as box:
        assert "amy@example.com returned order 1041" in box.prompt
        assert (box.variants, box.env["POME_TASK"]) == (2, box.prompt)
        assert box.call_tool("create_refund", '{"charge": "ch_returned"}')["amount"] == 4200
        score = box.grade(answer="Refunded")
        assert (score.verdict, score.satisfaction, score.reward) == ("pass", 100, 1.0)
        assert [each.status for each in score.criteria] == ["passed"] * 3
        with box.fork(0) as before:
            assert before.grade().reward == 0.0
        assert [event["tool"] for event in box.tape()] == ["create_refund"]
        assert len(box.state()["stripe"]["refunds"]) == 1
        box.reset()
        assert (box.tape(), box.grade().verdict) == ([], "fail")
    assert not list(Path.cwd().rglob(f"{box.id}*"))


def test_a_kept_episode_is_a_run(refund):
    with twinmesh.start(refund, variant=2) as box:
        box.call_tool("create_refund", {"charge": "ch_returned"})
        assert box.keep("Refunded").verdict == "pass"
    assert json.loads(Path("runs/refund-variants@2", box.id, "score.json").read_text())["verdict"] == "pass"


def test_closing_a_recorded_box_keeps_its_work(refund):
    with twinmesh.start(refund, record=True) as box:
        box.call_tool("create_refund", {"charge": "ch_kept"})
    assert json.loads(Path("runs/refund-variants@1", box.id, "score.json").read_text())["verdict"] == "fail"


@pytest.mark.parametrize(
    ("name", "arguments", "said"),
    [
        ("create_refund", {"charge": "ch_none"}, "ch_none"),
        ("make_money", {}, "make_money"),
        ("create_refund", '{"charge": ', "not JSON"),
        pytest.param("create_refund", "[" * 100_000, "not JSON", id="a model that repeats itself"),
        ("create_refund", ["ch_returned"], "expected object"),
        (None, {}, "name of a tool"),
        ("create_refund", {"amount": float("nan")}, "not JSON"),
        ("create_refund", {"charge": "half a pair \ud83d"}, "error"),
    ],
)
def test_a_policys_mistake_is_returned_and_is_its_own_doing(twins, refund, name, arguments, said):
    box = twins(refund)
    reply = box.call_tool(name, arguments)
    assert isinstance(reply, twinmesh.Refusal)
    assert said in json.dumps(reply)
    assert box.grade().reward == 0.0


def test_no_reward_when_the_twin_lacks_what_the_policy_needed(twins, refund):
    box = twins(refund)
    httpx.get(f"{box.urls['stripe']}/v1/climate/orders", auth=(box.token, ""), trust_env=False)
    score = box.grade()
    assert (score.verdict, score.cause, score.reward) == ("incomplete", "unsupported", None)


def test_a_score_says_where_the_vendor_would_have_answered_otherwise(twins):
    box = twins(task("Nothing else changed", "channels: [{ id: C1, name: help }]", "slack"))
    assert box.grade().warnings == []
    headers = {"authorization": f"Bearer {box.token}"}
    httpx.post(f"{box.urls['slack']}/files.upload", data={"content": "Hi"}, headers=headers, trust_env=False)
    score = box.grade()
    [warning] = score.warnings
    assert "files.upload" in warning
    assert str(score).endswith(f"\n  warning: {warning}")


def test_a_dropped_connection_is_for_the_policy_to_handle(twins):
    seed = "faults: [{ operation: create_customer, mode: drop_reply }]"
    box = twins(task("Exactly 1 row was added to `customers`", seed))
    assert isinstance(box.call_tool("create_customer", {"name": "A"}), twinmesh.Refusal)
    assert box.grade().verdict == "pass"


def test_tools_have_the_forms_that_the_model_apis_take(twins):
    from anthropic.types import ToolParam
    from openai.types.chat import ChatCompletionFunctionToolParam
    from openai.types.responses import FunctionToolParam
    from pydantic import TypeAdapter

    box = twins(twins=ALL)
    forms = {
        "anthropic": ToolParam,
        "openai": ChatCompletionFunctionToolParam,
        "openai-responses": FunctionToolParam,
    }
    for form, shape in forms.items():
        tools = json.loads(json.dumps([tool for twin in ALL for tool in box.tools(form, only=[twin])]))
        assert len(tools) == len(box.tools())
        assert TypeAdapter(list[shape]).validate_python(tools)
        assert all(tool.keys() <= shape.__annotations__.keys() for tool in tools)
    names = [tool.name for tool in box.tools()]
    assert len(set(names)) == len(names)
    for tool in box.tools():
        assert re.fullmatch(r"[\w-]{1,64}", tool.name)
        assert tool.input_schema["type"] == "object"
        assert not {"anyOf", "oneOf", "allOf"} & tool.input_schema.keys()
    assert "linear_list_issues" in box.call_tool("list_issues")["error"]
    box.call_tool("linear_list_issues")
    assert [(event["twin"], event["tool"]) for event in box.tape()] == [("linear", "list_issues")]


def test_gives_chat_completions_no_more_tools_than_it_takes(twins):
    box = twins(twins=["github", "linear"])
    names = [tool.name for tool in box.tools()]
    assert len(box.tools("openai", only=names[:128])) == 128
    for only in (None, names[:129]):
        with pytest.raises(twinmesh.TwinmeshError, match=r"at most 128 tools.*github \d+, linear \d+.*only="):
            box.tools("openai", only=only)
    chosen = [tool["function"]["name"] for tool in box.tools("openai", only=["linear", "get_me"])]
    assert chosen == ["get_me", *(tool.name for tool in box.tools(only="linear"))]
    assert "linear_list_issues" in chosen
    with pytest.raises(ValueError, match="github_list_issues, linear_list_issues"):
        box.tools(only=["list_issues"])
    with pytest.raises(ValueError, match="no twin or tool 'slack'"):
        box.tools(only=["slack"])


def test_a_person_acts_and_time_moves(twins):
    seed = {
        "users": [{"id": "U1", "name": "amy"}],
        "channels": [{"id": "C1", "name": "help", "members": ["U1"]}],
    }
    box = twins(twins=["slack"], seed=seed, clock="2026-03-01T00:00:00Z")
    box.advance_clock(3600)
    reply = box.act("slack", "amy", "chat.postMessage", {"channel": "C1", "text": "Hello"})
    assert (reply["message"]["user"], reply["ts"][:8]) == ("U1", "17723268")


def test_a_move_of_the_clock_that_pauses_is_carried_on(twins, monkeypatch):
    monkeypatch.setattr("twinmesh._steps.PAUSE_AFTER_SECONDS", 0)
    seed = {
        "customers": [{"id": "cus_1"}],
        "products": [{"id": "prod_1", "name": "Plan"}],
        "prices": [
            {"id": "price_1", "product": "prod_1", "unit_amount": 0, "recurring": {"interval": "day"}},
        ],
        "subscriptions": [{"customer": "cus_1", "items": [{"price": "price_1"}]}],
        "webhook_endpoints": [{"url": "https://never-sent.test/", "enabled_events": ["invoice.created"]}],
    }
    box = twins(twins=["stripe"], seed=seed, clock="2026-03-01T00:00:00Z")
    box.advance_clock(3 * 86400)
    legs = [event for event in box.tape() if "move" in event]
    assert len({leg["move"] for leg in legs}) > 2
    assert sum(leg["advance_seconds"] for leg in legs) == 3 * 86400


def test_async_boxes_are_independent(refund):
    async def rollout(charge):
        async with twinmesh.astart(refund) as box:
            await box.call_tool("create_refund", {"charge": charge})
            fork = await box.fork()
            await box.reset()
            assert await box.tape() == []
            score = await fork.grade()
            await fork.close()
            return score.reward

    async def group():
        return await asyncio.gather(rollout("ch_returned"), rollout("ch_kept"))

    assert asyncio.run(group()) == [1.0, 0.0]


def test_async_has_every_method_of_sync():
    def methods(kind):
        return {name for name in vars(kind) if not name.startswith("_")}

    assert methods(twinmesh.AsyncBox) == methods(twinmesh.Box)


def test_a_task_saved_on_windows_finds_its_seed_file(twins, tmp_path):
    markdown = task("Exactly 1 row was added to `customers`").replace("\n", "\r\n")
    (tmp_path / "a [b].md").write_bytes(markdown.encode("utf-8-sig"))
    (tmp_path / "a [b].seed.yaml").write_text("customers: [{ id: cus_1, name: Zoë }]", encoding="utf-8")
    assert twins(tmp_path / "a [b].md").state()["stripe"]["customers"][0]["name"] == "Zoë"
