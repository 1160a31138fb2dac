#include "formats/mechanisms/bvh.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/notices.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/text/text_cursor.hpp"

namespace oscar::formats {
namespace {

Vec3 take_offset(TextCursor& words) {
    words.expect("OFFSET");
    return Vec3{words.take_number(), words.take_number(), words.take_number()};
}

/// Reads a joint's name, which may contain spaces and colons, and the `{` after it.
std::string take_name(TextCursor& words) {
    const std::string_view first = words.peek();
    std::string_view last = first.substr(0, 0);
    while (words.peek() != "{" &&
           std::string_view(first.begin(), words.peek().begin()).find('\n') == std::string_view::npos)
        last = words.take();
    words.expect("{");
    return {first.begin(), last.end()};
}

std::vector<int> take_channels(TextCursor& words) {
    constexpr std::array names{"xposition", "yposition", "zposition", "xrotation", "yrotation",
                               "zrotation", "xscale",    "yscale",    "zscale"};
    std::vector<int> channels(words.take_if("CHANNELS") ? words.take_integer(0, names.size()) : 0);
    for (int& channel : channels) {
        const std::string_view word = words.take();
        channel = static_cast<int>(std::ranges::find(names, lower_case(word)) - names.begin());
        if (channel == std::ssize(names))
            throw words.error(fmt::format("`{:.40}` is no channel", word), word);
    }
    return channels;
}

void read_hierarchy(TextCursor& words, MotionCapture& capture) {
    words.expect("HIERARCHY");
    int open_joint = -1;
    while (open_joint >= 0 || capture.joints.empty() || !words.take_if("MOTION")) {
        if (open_joint >= 0 && words.take_if("}")) {
            open_joint = capture.joints[open_joint].parent;
        } else if (open_joint >= 0 && words.take_if("End")) {
            take_name(words);
            capture.joints[open_joint].end_sites.push_back(take_offset(words));
            words.expect("}");
        } else {
            words.expect(open_joint < 0 ? "ROOT" : "JOINT");
            capture.joints.push_back(
                {take_name(words), open_joint, take_offset(words), take_channels(words)});
            capture.channels += capture.joints.back().channels.size();
            open_joint = static_cast<int>(capture.joints.size()) - 1;
        }
    }
}

/// The first joint with a scale channel that is ever other than 1, or null.
const MotionCapture::Joint* first_scaled_joint(const MotionCapture& capture) {
    std::size_t channel_index = 0;
    for (const MotionCapture::Joint& joint : capture.joints) {
        for (const int channel : joint.channels) {
            for (std::size_t at = channel_index++; channel >= 6 && at < capture.channel_values.size();
                 at += capture.channels) {
                if (std::abs(capture.channel_values[at] - 1) > 1e-4) return &joint;
            }
        }
    }
    return nullptr;
}

}  // namespace

MotionCapture MotionCapture::read(const DataFile& file, Notices& notices) {
    const std::string text = file.read_all();
    TextCursor words(text, file.path, {.comments = "#", .punctuation = "{}", .blanks = ":"});
    MotionCapture capture;
    read_hierarchy(words, capture);
    words.expect("Frames");
    const std::size_t declared_frames = words.take_integer(0, std::numeric_limits<int>::max());
    words.expect("Frame");
    words.expect("Time");
    const std::string_view period_token = words.peek();
    const double period = words.take_number();
    if (!(period > 1e-9 && period < 1e9))
        throw words.error("the time of a frame must be above 0", period_token);
    while (!words.is_at_end()) {
        const std::string_view row = words.take_rest_of_line();
        const std::vector<std::string_view> cells = split_words(row.substr(0, row.find('#')));
        const bool is_truncated = cells.size() < capture.channels ||
                                  (capture.times.size() + 1 < declared_frames && !is_blank(text.back()));
        if (words.is_at_end() && is_truncated) break;
        if (cells.size() != capture.channels)
            throw words.error(
                fmt::format("this frame has {}, not {}", counted(cells.size(), "value"), capture.channels),
                cells[0]);
        for (const std::string_view cell : cells) {
            capture.channel_values.push_back(parse_number(cell).value_or(NAN));
            if (!(std::abs(capture.channel_values.back()) < 1e13))
                throw words.error(not_a_number(cell).message, cell);
        }
        capture.times.push_back(static_cast<double>(capture.times.size()) * period);
    }
    if (capture.times.empty() && declared_frames > 0) throw words.unexpected_end();
    if (capture.times.size() != declared_frames)
        notices.warn(Diagnostic(fmt::format("this file announces {} but holds {}, which are played",
                                            counted(declared_frames, "frame"), capture.times.size()))
                         .in_file(file.path));
    if (const Joint* scaled = first_scaled_joint(capture))
        notices.warn(Diagnostic(fmt::format("scale channels, as of \"{}\", are left out", scaled->name))
                         .in_file(file.path));
    if (capture.times.empty()) capture.times = {0};
    return capture;
}

std::vector<Pose> MotionCapture::poses_at(std::size_t frame) const {
    std::vector<Pose> poses;
    std::size_t next = frame * channels;
    for (const Joint& joint : joints) {
        Pose& pose = poses.emplace_back(Pose{joint.offset});
        for (std::size_t i = 0; i < joint.channels.size() && !channel_values.empty(); ++i, ++next) {
            const int channel = joint.channels[i];
            if (channel < 3) pose.position[channel] = channel_values[next];
            if (channel >= 3 && channel < 6)
                pose.rotation *= rotation_about(Mat3(1)[channel - 3], channel_values[next]);
        }
    }
    return poses;
}

bool is_bvh_file(const DataFile& file) {
    return lower_case(trimmed(file.read_some(0, 100))).starts_with("hierarchy");
}

}  // namespace oscar::formats
