import type { Media } from "../../api/generated";

export function MediaItem({ media: { mime_type: type, data } }: { media: Media }) {
  // The type comes from a tool, so only its plain form goes into the URL.
  const [essence, kind] = type.toLowerCase().match(/^(image|audio)\/[\w.+-]+/) ?? [];
  const source = `data:${essence};base64,${data}`;
  return (
    <figure className="media">
      {kind === "image" && <img src={source} alt="Returned by the server" />}
      {/* biome-ignore lint/a11y/useMediaCaption: tools send no captions. */}
      {kind === "audio" && <audio src={source} controls />}
      <figcaption className="caption">{kind ? type : `${type} cannot be shown here.`}</figcaption>
    </figure>
  );
}
