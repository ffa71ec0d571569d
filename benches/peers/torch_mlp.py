#!/usr/bin/env python3
"""A step of gradient descent for a small network in eager PyTorch, for the row `train-mlp`.

It prints `NAME MICROSECONDS` for each of its arguments that it knows.
"""

import statistics
import sys
import time

import torch
from torch import nn
from torch.nn.functional import cross_entropy

INPUTS, HIDDEN, CLASSES, BATCH = 784, 1024, 10, 256
# As many steps as the row queues before it waits.
QUEUED = 25


def step_time() -> float:
    torch.set_default_device("cuda")
    model = nn.Sequential(
        nn.Linear(INPUTS, HIDDEN),
        nn.ReLU(),
        nn.Linear(HIDDEN, HIDDEN),
        nn.ReLU(),
        nn.Linear(HIDDEN, CLASSES),
    )
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
    inputs, labels = 2 * torch.rand(BATCH, INPUTS) - 1, torch.arange(BATCH) ** 2 % CLASSES
    times: list[float] = []
    while len(times) < 40 or sum(times[1:]) < 1.0:
        start = time.perf_counter()
        for _ in range(QUEUED):
            optimiser.zero_grad()
            cross_entropy(model(inputs), labels).backward()
            optimiser.step()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[-20:]) / QUEUED


if "train-mlp" in sys.argv[1:]:
    print("train-mlp", 1e6 * step_time())
