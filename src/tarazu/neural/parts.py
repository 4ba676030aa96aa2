"""Importing this registers every stored part of the package, with no optional library."""

from tarazu.neural.encoder import SentenceEncoder
from tarazu.neural.inputs import CountInput, SequenceInput
from tarazu.neural.network_head import NetworkHead
from tarazu.neural.pooling import PooledHead
from tarazu.neural.subwords import Subwords
from tarazu.neural.word_vectors import WordSequences, WordVectors

__all__ = [
    "CountInput",
    "NetworkHead",
    "PooledHead",
    "SentenceEncoder",
    "SequenceInput",
    "Subwords",
    "WordSequences",
    "WordVectors",
]
