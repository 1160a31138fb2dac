#include <algorithm>
#include <climits>

#include "base/late_library.hpp"
#include "recorder/video/ffmpeg.hpp"
#include "recorder/video/orientation.hpp"
#include "stage/pictures/picture_decoder.hpp"

namespace oscar::recorder {
namespace {

using namespace std::string_view_literals;

/// TGA has no signature: its second byte says whether there is a palette, and its third is the kind of
/// picture.
bool looks_like_tga(std::string_view bytes) {
    return bytes.size() > 18 && "\0\1"sv.find(bytes[1]) != std::string_view::npos &&
           "\1\2\3\11\12\13"sv.find(bytes[2]) != std::string_view::npos;
}

AVCodecID codec_of_picture(std::string_view bytes) {
    if (bytes.starts_with("\x89PNG")) return AV_CODEC_ID_PNG;
    if (bytes.starts_with("\xff\xd8")) return AV_CODEC_ID_MJPEG;
    if (bytes.starts_with("RIFF") && bytes.find("WEBP") == 8) return AV_CODEC_ID_WEBP;
    if (bytes.starts_with("II*\0"sv) || bytes.starts_with("MM\0*"sv)) return AV_CODEC_ID_TIFF;
    if (bytes.starts_with("BM")) return AV_CODEC_ID_BMP;
    if (bytes.starts_with("GIF8")) return AV_CODEC_ID_GIF;
    return looks_like_tga(bytes) ? AV_CODEC_ID_TARGA : AV_CODEC_ID_NONE;
}

void check_picture(int status) {
    if (status >= 0) return;
    ffmpeg::check_picture_size();
    throw Error("this picture is damaged");
}

ffmpeg::Frame first_frame_of(std::string_view bytes) {
    const AVCodec* codec = avcodec_find_decoder(codec_of_picture(bytes));
    if (codec == nullptr || bytes.size() > INT_MAX / 2)
        throw Error("this is no PNG, JPEG, WebP, TIFF, BMP, TGA or GIF picture");
    ffmpeg::install_log_hook();
    const ffmpeg::CodecContext context(avcodec_alloc_context3(codec));
    context->max_pixels = ffmpeg::max_pixels_in(codec->id, bytes.size());
    // Otherwise FFmpeg conceals missing data. TIFF is exempt, since the flag would also reject unknown tags.
    if (codec->id != AV_CODEC_ID_TIFF) context->err_recognition = AV_EF_EXPLODE;
    const ffmpeg::Packet packet(av_packet_alloc());
    check_picture(avcodec_open2(context.get(), codec, nullptr));
    check_picture(av_new_packet(packet.get(), static_cast<int>(bytes.size())));
    std::ranges::copy(bytes, packet->data);

    ffmpeg::Frame frame(av_frame_alloc());
    int status = avcodec_send_packet(context.get(), packet.get());
    if (status >= 0) status = avcodec_send_packet(context.get(), nullptr);
    if (status >= 0) status = avcodec_receive_frame(context.get(), frame.get());
    if (std::max(context->width, context->height) > Size::max_side)
        throw Error("this picture is more than 16384 pixels wide or high");
    check_picture(status);
    return frame;
}

}  // namespace

// stage/pictures/picture_decoder.hpp declares these two for formats/, which finds them by name.

Image decode_stored_picture(std::string_view bytes) {
    const ffmpeg::Frame frame = first_frame_of(bytes);
    ffmpeg::Converter converter;
    Image image = ffmpeg::as_rgba(*frame, {frame->width, frame->height}, SWS_CS_DEFAULT, converter);
    check_picture(image.pixels.empty() ? -1 : 0);
    return image;
}
OSCAR_LATE_EXPORT(decode_stored_picture);

Image decode_picture(std::string_view bytes) {
    return PictureOrientation::of_picture(bytes)
        .value_or(PictureOrientation())
        .upright(decode_stored_picture(bytes));
}
OSCAR_LATE_EXPORT(decode_picture);

static_assert(std::is_same_v<decltype(decode_picture), decltype(stage::decode_picture)>);
static_assert(std::is_same_v<decltype(decode_stored_picture), decltype(stage::decode_stored_picture)>);

}  // namespace oscar::recorder
