#include "geometry/meshes/box_forest.hpp"

#include <algorithm>

#include "base/buffer.hpp"
#include "base/for_each_block.hpp"

namespace oscar::geometry {
namespace {

constexpr std::size_t max_leaf_boxes = 16;

bool can_be_found(const FloatBox& box) {
    const Vec3f size = box.high - box.low;
    return size.x >= 0 && size.y >= 0 && size.z >= 0 && size.x + size.y + size.z < INFINITY;
}

/// Puts first the items that pass the test, and counts them. It has no branch, which would be mispredicted.
template <class T>
std::size_t move_forward(std::span<T> items, const auto& test) {
    std::size_t count = 0;
    for (T& item : items) {
        const T moved = item;
        item = items[count];
        items[count] = moved;
        count += test(moved) ? 1 : 0;
    }
    return count;
}

}  // namespace

BoxForest::Entry BoxForest::entry_of(std::uint32_t index, const FloatBox& box) {
    return {can_be_found(box) ? box.low + (box.high - box.low) / 2.0F : Vec3f(0), index};
}

/// Parts the entries near their median along their longest side. Both are judged by a sample.
std::size_t BoxForest::split(std::span<Entry> entries) {
    std::array<Vec3f, 15> sample{};
    FloatBox spread;
    for (std::uint32_t i = 0; i < sample.size(); ++i) {
        const std::uint32_t golden = (i + 1) * 0x9E3779B9U;  // even steps might follow the rows of a grid
        sample[i] = entries[golden * entries.size() >> 32U].centre;
        spread.add(sample[i]);
    }
    const Vec3f size = spread.high - spread.low;
    const int axis = size.x > std::max(size.y, size.z) ? 0 : (size.y > size.z ? 1 : 2);
    std::array<float, sample.size()> places{};
    std::ranges::transform(sample, places.begin(), [&](const Vec3f& centre) { return centre[axis]; });
    std::ranges::nth_element(places, places.begin() + places.size() / 2);
    const float median = places[places.size() / 2];
    const float limit = median > spread.low[axis] ? median : std::nextafter(median, INFINITY);
    const std::size_t count =
        move_forward(entries, [&](const Entry& one) { return (&one.centre.x)[axis] < limit; });
    return count > 0 && count < entries.size() ? count : entries.size() / 2;
}

BoxForest::Tree::Tree(std::span<Entry> entries, const BoxOf& box_of) {
    indices_.reserve(entries.size());
    boxes_.reserve(entries.size());
    nodes_.reserve(entries.size() / 4 + 2);
    add_branch(entries, box_of);
    nodes_.push_back({.first = static_cast<std::uint32_t>(indices_.size())});
}

void BoxForest::Tree::add_branch(std::span<Entry> entries, const BoxOf& box_of) {
    const std::size_t at = nodes_.size();
    nodes_.push_back({.first = static_cast<std::uint32_t>(indices_.size())});
    if (entries.size() <= max_leaf_boxes) {
        nodes_[at].box = add_leaf(entries, box_of);
    } else {
        const std::size_t count = split(entries);
        for (const std::span<Entry> half : {entries.first(count), entries.subspan(count)}) {
            const std::size_t child = nodes_.size();
            add_branch(half, box_of);
            nodes_[at].box.add(nodes_[child].box);
        }
    }
    nodes_[at].next = static_cast<std::uint32_t>(nodes_.size());
}

FloatBox BoxForest::Tree::add_leaf(std::span<const Entry> entries, const BoxOf& box_of) {
    std::array<FloatBox, max_leaf_boxes> own;
    std::size_t count = 0;
    FloatBox leaf;
    for (const Entry& entry : entries) {
        own[count] = box_of(entry.index);
        if (!can_be_found(own[count])) continue;
        leaf.add(own[count++]);
        indices_.push_back(entry.index);
    }
    for (const FloatBox& box : std::span(own).first(count)) boxes_.push_back(CoarseBox::of(box, leaf));
    return leaf;
}

std::size_t BoxForest::Tree::bytes() const {
    return sizeof(Node) * nodes_.size() + (sizeof(std::uint32_t) + sizeof(CoarseBox)) * indices_.size();
}

BoxForest::BoxForest(std::size_t count, const BoxOf& box_of) {
    Buffer<Entry> entries(count);
    for_each_item(count, [&](std::uint32_t index) { entries[index] = entry_of(index, box_of(index)); });
    std::vector<std::span<Entry>> groups{entries};
    const auto is_large = [](std::span<Entry> group) { return group.size() > default_block_size; };
    while (std::ranges::any_of(groups, is_large)) {
        std::vector<std::span<Entry>> halves(2 * groups.size());
        for_each_index(groups.size(), [&](std::size_t i) {
            halves[2 * i] = is_large(groups[i]) ? groups[i].first(split(groups[i])) : groups[i];
            halves[2 * i + 1] = groups[i].subspan(halves[2 * i].size());
        });
        std::erase_if(halves, [](std::span<Entry> half) { return half.empty(); });
        groups = std::move(halves);
    }
    trees_.resize(groups.size());
    for_each_index(groups.size(), [&](std::size_t i) { trees_[i] = Tree(groups[i], box_of); });
    std::vector<Entry> roots(trees_.size());
    for (std::uint32_t i = 0; i < roots.size(); ++i) roots[i] = entry_of(i, trees_[i].bounds());
    top_ = Tree(roots, [&](std::uint32_t tree) { return trees_[tree].bounds(); });
}

std::size_t BoxForest::bytes() const {
    std::size_t sum = top_.bytes();
    for (const Tree& tree : trees_) sum += tree.bytes();
    return sum;
}

}  // namespace oscar::geometry
