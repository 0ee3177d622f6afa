"""Train a tiny random model with TRL, and record what TRL itself makes of each rollout.

train_trl.py FOLDER
"""

import json
import random
import sys
from pathlib import Path

from datasets import Dataset
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast, set_seed
from trl import GRPOConfig, GRPOTrainer

WORDS = ["<pad>", "<eos>", "say", "red", "green", "blue", "now"]


def right(completions, colour, log_extra, **_):
    log_extra("seconds", [random.uniform(1, 9) for _ in completions])
    return [float(each in text) for text, each in zip(completions, colour, strict=True)]


def short(completions, **_):
    return [float(len(text.split()) < 3) for text in completions]


class Recording(GRPOTrainer):
    def _generate_and_score_completions(self, inputs):
        output = super()._generate_and_score_completions(inputs)
        advantages = output["advantages"].tolist()
        self.batches.append({"training": self.model.training, "advantages": advantages})
        return output


def train(folder, **settings):
    set_seed(0)
    words = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "<pad>"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=words, pad_token="<pad>", eos_token="<eos>"
    )
    sizes = {"n_positions": 16, "n_embd": 8, "n_layer": 1, "n_head": 1}
    ends = {"bos_token_id": 1, "eos_token_id": 1}
    tasks = [{"prompt": f"say {each}", "colour": each} for each in ("red", "green")]
    config = GRPOConfig(
        folder,
        max_steps=8,
        per_device_train_batch_size=16,
        per_device_eval_batch_size=4,
        num_generations=4,
        max_completion_length=5,
        logging_steps=1,
        log_completions=True,
        num_completions_to_print=1,
        eval_strategy="steps",
        scale_rewards="none",
        gradient_checkpointing=False,
        use_cpu=True,
        bf16=False,
        save_strategy="no",
        report_to="none",
        **settings,
    )
    trainer = Recording(
        GPT2LMHeadModel(GPT2Config(vocab_size=len(WORDS), **sizes, **ends)),
        [right, short],
        config,
        Dataset.from_list(tasks * 20),  # so that one batch draws a prompt several times
        Dataset.from_list([{"prompt": f"say {c} now", "colour": c} for c in ("blue", "red")]),
        tokenizer,
    )
    trainer.batches = []
    trainer.train()
    trainer.save_state()
    Path(f"{folder}.json").write_text(json.dumps(trainer.batches))


train(f"{sys.argv[1]}/plain", eval_steps=4)
train(f"{sys.argv[1]}/twice", eval_steps=5, num_iterations=2, reward_weights=[1, 0.25])
