from media.samples import ffmpeg

from handspell.media.reading import FileReader
from handspell.media.videos import open_video

PLAY = """async video => {
    video.muted = true;
    const ended = new Promise((resolve, reject) => Object.assign(video, { onended: resolve, onerror: reject }));
    await video.play();
    await ended;
    const decoded = [video.webkitVideoDecodedByteCount, video.webkitAudioDecodedByteCount];
    return [video.videoWidth, video.videoHeight, ...decoded.map(bytes => bytes > 0)];
}"""


def test_a_browser_plays_an_annotated_copy_with_its_sound(browser, tmp_path):
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=96x64:r=10:d=0.3", "-f", "lavfi", "-i", "sine=d=0.3", tmp_path / "a.wmv")
    FileReader().read_video(open_video(tmp_path / "a.wmv"), tmp_path / "copy.mp4")
    (tmp_path / "page.html").write_text('<video src="copy.mp4"></video>')
    with browser.new_page() as page:
        page.goto((tmp_path / "page.html").as_uri())
        assert page.locator("video").evaluate(PLAY) == [96, 64, True, True]
