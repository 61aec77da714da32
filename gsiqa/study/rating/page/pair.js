// The picture or video of a pair, with one pixel of the file to one of the screen.

const [place, view, tooSmall] = ["pair", "window", "too-small"].map((id) => document.getElementById(id));
let media, shownAt;

/** Resolves once it is on the screen. `onSeen` follows at once, or whenever a video has ended. */
export async function showPair(content, isVideo, onSeen) {
  media = document.createElement(isVideo ? "video" : "img");
  await new Promise((resolve, reject) => {
    media[isVideo ? "onloadeddata" : "onload"] = resolve;
    media.onerror = () => reject(new Error("This browser cannot show the pair. Use Chrome or Firefox."));
    Object.assign(media, { muted: true, src: URL.createObjectURL(content) });
  });
  media.onended = ({ target }) => {
    // Grey again, so that the vote is on the video and not on its last frame.
    target.style.visibility = "hidden";
    if (target.isConnected) onSeen();
  };
  place.replaceChildren(media);
  shownAt = performance.now();
  fit();
  if (isVideo) play(); else onSeen();
}

export function removePair() {
  place.replaceChildren();
  tooSmall.hidden = true;
  if (media) URL.revokeObjectURL(media.src);
}

export function play() {
  if (!media?.isConnected || !media.play) return;
  media.style.visibility = "";
  media.currentTime = 0;
  media.play().catch(() => {}); // A vote may remove the video while it starts.
}

/** How the pair was seen. */
export const viewing = () => ({
  seconds: (performance.now() - shownAt) / 1000,
  fits: fit(),
  dropped_frames: media.getVideoPlaybackQuality?.().droppedVideoFrames ?? 0,
});

/** Undoes any zoom, and says whether all is in view. */
function fit() {
  if (!media?.isConnected) return true;
  media.style.width = `${(media.naturalWidth ?? media.videoWidth) / devicePixelRatio}px`;
  media.style.height = `${(media.naturalHeight ?? media.videoHeight) / devicePixelRatio}px`;
  tooSmall.hidden = true;
  const fits = view.scrollWidth <= view.clientWidth && view.scrollHeight <= view.clientHeight;
  tooSmall.hidden = fits;
  return fits;
}

addEventListener("resize", fit);
