#!/usr/bin/env python3
"""GPT-2 small's shape in PyTorch, in half precision and as CUDA graphs, for the rows `gpt2-*`.

It prints `NAME MICROSECONDS` for each of its arguments that it knows.
"""

import statistics
import sys
import time
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, scaled_dot_product_attention

LAYERS, HEADS, WIDTH, CONTEXT, VOCABULARY = 12, 12, 768, 1024, 50257
PROMPT, POSITIONS = 512, range(112, 144)
# A graph's shapes are fixed, so a step attends to this much of the cache, under a mask.
SEEN = 256

Attend = Callable[[Tensor, Tensor], Tensor]


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attention_norm, self.feed_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.questions, self.answers = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.cache = torch.zeros(2, 1, HEADS, CONTEXT, WIDTH // HEADS)

    def forward(self, x: Tensor, attend: Attend) -> Tensor:
        qkv = self.questions(self.attention_norm(x)).view(1, len(x), 3, HEADS, -1)
        attended = attend(qkv.permute(2, 0, 3, 1, 4), self.cache)
        x = x + self.answers(attended.transpose(1, 2).reshape(x.shape))
        return x + self.down(gelu(self.up(self.feed_norm(x)), approximate="tanh"))


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.words, self.places = nn.Embedding(VOCABULARY, WIDTH), nn.Embedding(CONTEXT, WIDTH)
        self.layers, self.last_norm = [Layer() for _ in range(LAYERS)], nn.LayerNorm(WIDTH)
        self.prompt, self.counting = torch.zeros(PROMPT, dtype=torch.long), torch.arange(CONTEXT)
        self.position, self.token = torch.zeros(2, 1, dtype=torch.long)
        self.no_mask = torch.zeros(1, 1, 1, SEEN)

    def choose(self, x: Tensor, attend: Attend) -> None:
        for layer in self.layers:
            x = layer(x, attend)
        torch.argmax(self.last_norm(x[-1:]) @ self.words.weight.T, dim=1, out=self.token)

    def start(self) -> None:
        def attend(qkv: Tensor, cache: Tensor) -> Tensor:
            cache[..., :PROMPT, :] = qkv[1:]
            return scaled_dot_product_attention(*qkv, is_causal=True)

        self.choose(self.words(self.prompt) + self.places.weight[:PROMPT], attend)

    def step(self) -> None:
        mask = self.no_mask.masked_fill(self.counting[:SEEN] > self.position, -torch.inf)

        def attend(qkv: Tensor, cache: Tensor) -> Tensor:
            cache.index_copy_(3, self.position, qkv[1:])
            return scaled_dot_product_attention(qkv[0], *cache[..., :SEEN, :], attn_mask=mask)

        self.choose(self.words(self.token) + self.places(self.position), attend)
        self.position += 1


def as_graph(work: Callable[[], None]) -> Callable[[], None]:
    # Libraries set themselves up in a first call, which cannot be captured.
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        work()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    return graph.replay


def median(model: Model, work: Callable[[], object]) -> float:
    """The seconds for `work` and a read of the token, after 0.7 s of the same."""
    times: list[float] = []
    while sum(times) < 1.0:
        model.position.fill_(POSITIONS.start)
        torch.cuda.synchronize()
        for _ in POSITIONS:
            start = time.perf_counter()
            work()
            model.token.item()
            times.append(time.perf_counter() - start)
    return statistics.median(times[-5 * len(POSITIONS) :])


def main() -> None:
    torch.set_default_device("cuda")
    torch.set_default_dtype(torch.float16)
    torch.set_grad_enabled(False)
    model, text = Model(), torch.randint(VOCABULARY, (PROMPT,), device="cpu")
    start, step = as_graph(model.start), as_graph(model.step)
    rows = {"gpt2-token": step, "gpt2-prompt": lambda: (model.prompt.copy_(text), start())}
    for name in sys.argv[1:]:
        if name in rows:
            print(name, 1e6 * median(model, rows[name]))


main()
