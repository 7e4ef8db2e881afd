import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="training needs the `train` extra")


@pytest.fixture(scope="module")
def episodes():
    from rendered_hand import POSES, joint_pixels

    from handspell.spelling.features import GEOMETRY_SIZE, pose_of
    from handspell.spelling.ticks import SHAPES
    from handspell.training.choreography import Handshapes
    from handspell.training.episodes import episode_of
    from handspell.training.examples import Examples
    from handspell.training.scenes import Material, Scene

    poses = pose_of(np.array([joint_pixels(POSES.get(shape, POSES["relaxed"])) for shape in SHAPES]))
    shapes = Handshapes(Examples(poses, np.zeros((len(SHAPES), 1)), np.array(SHAPES), np.full(len(SHAPES), "x")))
    random = np.random.default_rng(0)
    classifier = [(random.normal(0, 0.1, (len(SHAPES), GEOMETRY_SIZE)), np.zeros(len(SHAPES)))]
    return [episode_of(Scene(shapes, Material(), random, True), classifier, True, random) for _ in range(60)]


def test_every_token_can_be_given_within_its_episode(episodes):
    assert 0 < sum(not len(episode.classes) for episode in episodes) < len(episodes) / 2
    for episode in episodes:
        assert np.isfinite(episode.inputs).all() and len(episode.phases) == len(episode.inputs)
        assert all(0 <= first <= last < len(episode.inputs) for first, last in episode.windows)


def test_a_stopped_training_goes_on_to_the_same_network(episodes, tmp_path):
    from handspell.training.recurrent import train

    class Unplugged(list):
        def __iter__(self):
            raise KeyboardInterrupt

    some = episodes[:12]
    whole = train([some, some], tmp_path / "whole.pt")
    with pytest.raises(KeyboardInterrupt):
        train([some, Unplugged(some)], tmp_path / "stopped.pt")
    resumed = train([some, some], tmp_path / "stopped.pt")
    assert all(map(torch.equal, whole.parameters(), resumed.parameters()))


def test_the_int8_graph_taken_a_step_at_a_time_follows_its_float_original(episodes):
    from handspell.spelling.decoder import OUTPUTS, TRACE
    from handspell.training.recurrent import Pass
    from handspell.vision.model import Network

    torch.manual_seed(0)
    inputs = episodes[0].inputs.astype(np.float32)
    original = Pass(inputs.shape[1], 64, 2)
    with torch.no_grad():
        for weights in original.memory.parameters():
            weights *= 3  # so that the memory matters
        wanted = original(torch.from_numpy(inputs)[:, None])[1][:, 0].numpy()
    network, memory, traces = Network(original.as_tflite(), OUTPUTS), np.zeros(4 * 64), []
    for step in inputs:
        (outputs,) = network.run(np.concatenate([step, memory]))
        memory = outputs[TRACE.stop :]
        traces.append(outputs[TRACE])
    assert np.abs(traces - wanted).mean() < 0.03 * np.abs(wanted).mean()
