import openai
import pytest

from envlint.graders.scripted_endpoint import dummy_script, scripted_endpoint


def test_an_endless_conversation_ends_as_a_full_context():
    with (
        scripted_endpoint(dummy_script) as url,
        openai.OpenAI(base_url=url, api_key="none") as client,
    ):
        turn = {"role": "user", "content": "Your move."}
        reply = client.chat.completions.create(model="dummy", messages=[turn])
        assert reply.choices[0].message.content == "(dummy rollout)"
        with pytest.raises(openai.BadRequestError, match="maximum context length"):
            client.chat.completions.create(model="dummy", messages=[turn] * 101)
