#include "app/prompt/sixel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

namespace oscar::app {
namespace {

/// Red, green and blue in percent, which is as fine as sixel's colours are.
using Percents = std::array<int, 3>;

struct SixelPalette {
    std::vector<Percents> colors;
    std::map<Percents, int> index_of;  ///< For each colour of the picture.
};

Percents percents_at(const Image& picture, int x, int y) {
    const std::uint8_t* rgb = picture.pixel(x, y);
    return {(rgb[0] * 100 + 127) / 255, (rgb[1] * 100 + 127) / 255, (rgb[2] * 100 + 127) / 255};
}

/// The widest extent of a group of colours, and the channel that has it.
std::pair<int, int> spread_of(std::span<const Percents> group) {
    std::pair widest{0, 0};
    for (int channel = 0; channel < 3; ++channel) {
        const auto [low, high] =
            std::minmax_element(group.begin(), group.end(),
                                [&](const auto& a, const auto& b) { return a[channel] < b[channel]; });
        widest = std::max(widest, {(*high)[channel] - (*low)[channel], channel});
    }
    return widest;
}

/// Heckbert's median cut: the widest group of colours is halved until there are enough.
SixelPalette palette_for(const Image& picture) {
    constexpr std::size_t max_colors = 256;
    std::map<Percents, int> pixels_of;
    for (int y = 0; y < picture.size.height; ++y) {
        for (int x = 0; x < picture.size.width; ++x) ++pixels_of[percents_at(picture, x, y)];
    }
    std::vector<Percents> all;
    all.reserve(pixels_of.size());
    for (const auto& [color, pixels] : pixels_of) all.push_back(color);
    // Weighed by area, or a soft background would come out in a few wide bands.
    const auto split_priority = [&](std::span<const Percents> group) {
        double pixels = 0;
        for (const Percents& color : group) pixels += pixels_of[color];
        const auto [spread, channel] = spread_of(group);
        return std::pair(spread * std::sqrt(pixels), channel);
    };
    std::multimap<std::pair<double, int>, std::span<Percents>, std::greater<>> groups{
        {split_priority(all), all}};
    while (groups.size() < max_colors && groups.begin()->first.first > 0) {
        const int channel = groups.begin()->first.second;
        const std::span<Percents> group = groups.extract(groups.begin()).mapped();
        std::sort(group.begin(), group.end(),
                  [&](const auto& a, const auto& b) { return a[channel] < b[channel]; });
        for (const auto half : {group.first(group.size() / 2), group.subspan(group.size() / 2)})
            groups.emplace(split_priority(half), half);
    }
    SixelPalette palette;
    for (const auto& [spread, group] : groups) {
        Percents sum{};
        for (const Percents& color : group) {
            palette.index_of[color] = static_cast<int>(palette.colors.size());
            for (int channel = 0; channel < 3; ++channel) sum[channel] += color[channel];
        }
        const auto count = static_cast<int>(group.size());
        for (int& total : sum) total = (total + count / 2) / count;
        palette.colors.push_back(sum);
    }
    return palette;
}

std::string run_length_encoded(const std::string& row) {
    std::string text;
    for (std::size_t at = 0; at < row.size();) {
        const std::size_t length = std::min(row.find_first_not_of(row[at], at), row.size()) - at;
        text += length > 3 ? fmt::format("!{}{}", length, row[at]) : row.substr(at, length);
        at += length;
    }
    return text;
}

}  // namespace

std::string as_sixel(const Image& picture) {
    constexpr int band_height = 6;
    const auto [width, height] = picture.size;
    const SixelPalette palette = palette_for(picture);
    std::string text = fmt::format("\x1bP0;1q\"1;1;{};{}", width, height);
    for (std::size_t i = 0; i < palette.colors.size(); ++i)
        text += fmt::format("#{};2;{};{};{}", i, palette.colors[i][0], palette.colors[i][1],
                            palette.colors[i][2]);
    // A band is drawn once for each of its colours, and a character holds a column of six pixels.
    for (int top = 0; top < height; top += band_height) {
        std::map<int, std::string> rows;
        for (int y = top; y < std::min(top + band_height, height); ++y) {
            for (int x = 0; x < width; ++x) {
                std::string& row =
                    rows.try_emplace(palette.index_of.at(percents_at(picture, x, y)), width, '?')
                        .first->second;
                row[x] = static_cast<char>(row[x] + (1 << (y - top)));
            }
        }
        for (const auto& [color, row] : rows) text += fmt::format("#{}{}$", color, run_length_encoded(row));
        if (top + band_height < height) text += '-';
    }
    return text + "\x1b\\";
}

}  // namespace oscar::app
