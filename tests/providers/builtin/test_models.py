"""The models' plumbing: conversion, clauses, and the threads that they share."""

import asyncio
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

from tests.fakes.voice import bang, for_hearing, overdriven, say, silence
from tools.language.model_files import ModelDamaged
from tools.spoken import find, sounds
from voiceapp.providers.builtin import model_pool
from voiceapp.providers.builtin.hearing.recognition import Recogniser, recogniser
from voiceapp.providers.builtin.hearing.whisper_conversion import converted
from voiceapp.providers.builtin.speaking.synthesis import (
    LONGEST_CLAUSE_CHARS,
    clauses,
    voice_named,
    with_short_opening,
)


def test_a_freshly_converted_whisper_hears(settings, tmp_path):
    settings.MODELS_DIR = tmp_path
    folder = converted(settings.RECOGNISERS["en"], fetch=True)

    heard = Recogniser("en").transcribe(for_hearing(say("Where is my parcel?")))

    assert heard.text == "Where is my parcel?"
    assert list(tmp_path.iterdir()) == [folder]


def test_a_truncated_whisper_with_no_checksums_is_found_and_converted_again(settings, tmp_path):
    sound = converted(repository := settings.RECOGNISERS["en"], fetch=True)
    settings.MODELS_DIR = tmp_path
    folder = shutil.copytree(sound, tmp_path / sound.name)
    (folder / "checksums.json").unlink(missing_ok=True)
    os.truncate(folder / "model.bin", (sound / "model.bin").stat().st_size - 1000)

    with pytest.raises(ModelDamaged, match="fetch_models"):
        Recogniser("en")
    converted(repository, fetch=True)

    assert (folder / "model.bin").stat().st_size == (sound / "model.bin").stat().st_size


@pytest.mark.parametrize("sound", [silence(1), bang()], ids=["silence", "bang"])
def test_no_words_are_invented(english, sound):
    assert recogniser("en").transcribe(for_hearing(sound)).text == ""


def test_any_number_of_key_terms_leaves_room_for_the_words(english):
    terms = [f"Brand{number}" for number in range(500)]

    heard = recogniser("en").transcribe(for_hearing(say("Where is my parcel?")), terms)

    assert heard.text in ("Where is my parcel?", "Where's my parcel?")


def test_a_doubtful_number_loses_no_digit_by_being_read_again(english):
    distorted = for_hearing(silence(0.3) + overdriven(say("5 9 5 3")) + silence(0.2))
    muffled = np.convolve(distorted, np.hanning(45) / 45, "same").astype(np.float32)

    heard = recogniser("en").transcribe(muffled, expected=["order-number"])

    assert [each.value for each in find("order-number", heard.text, "en")] == ["5953"]


def test_the_words_before_a_code_are_a_clause_of_their_own():
    assert clauses("Order CMD-1042 costs 3.50 euros, sir.", "en") == [
        "Order C M D,",
        "1 0 4 2 costs three euros fifty,",
        "sir.",
    ]


def test_text_with_no_punctuation_is_still_said_in_pieces():
    pieces = clauses("word " * 1000, "en")

    assert " ".join(pieces).split() == ["word"] * 1000
    assert max(map(len, pieces)) <= LONGEST_CLAUSE_CHARS


async def test_a_clause_is_synthesised_once(english, settings):
    voice = voice_named(settings.VOICES["en"])

    first, again = [[audio async for audio in voice.say("Good day.", "en", due=0)] for _ in "12"]

    assert first[0] is again[0]


@pytest.mark.parametrize("text", ["", "…", "🙂", "[[", "<b>\0</b>"])
async def test_odd_text_gives_whole_samples_or_nothing(english, settings, text):
    pieces = [audio async for audio in voice_named(settings.VOICES["en"]).say(text, "en", due=0)]

    assert all(audio and len(audio) % 2 == 0 for audio in pieces)


def test_two_languages_are_synthesised_and_matched_by_sound_at_once(english, settings):
    voice, words = voice_named(settings.VOICES["en"]), "orange table, six portions"
    uncached = sounds.phonemes.__wrapped__
    jobs = [partial(voice.synthesise, "Six."), partial(voice._piper.phonemize, words)]
    for language in ("en", "fr"):
        jobs += [partial(uncached, "orange", language), partial(sounds.phonemiser(language), words)]
    alone = [job() for job in jobs]

    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda job: job(), (jobs + jobs[1:] * 9) * 6))

    assert alone[2] != alone[4]
    assert together == (alone + alone[1:] * 9) * 6


async def test_the_most_urgent_job_runs_first_and_a_cancelled_one_never():
    gates, ran = [threading.Event() for _ in range(model_pool.COUNT)], []
    busy = [asyncio.create_task(model_pool.run(gate.wait, due=0)) for gate in gates]
    jobs = [
        asyncio.create_task(model_pool.run(lambda d=d: ran.append(d), due=d)) for d in (3, 1, 2)
    ]
    await asyncio.sleep(0)
    jobs[2].cancel()
    await asyncio.wait([jobs[2]])

    gates[0].set()
    await asyncio.wait(jobs)
    for gate in gates:
        gate.set()
    await asyncio.wait(busy)

    assert ran == [1, 3]


@pytest.mark.parametrize(
    ("clause", "language", "pieces"),
    [
        (
            "You can return any item within thirty days of delivery.",
            "en",
            ["You can return any item,", "within thirty days of delivery."],
        ),
        ("It left our warehouse on Monday.", "en", ["It left our warehouse on Monday."]),
        (
            "Le retour est gratuit pour tous les articles.",
            "fr",
            ["Le retour est gratuit,", "pour tous les articles."],
        ),
    ],
)
def test_a_long_opening_is_cut_where_a_speaker_might_breathe(clause, language, pieces):
    assert with_short_opening(clause, language) == pieces
