#pragma once

// Reads a take of any version. Opening checks every record, and shots and geometry are unpacked when they are
// asked for. Old versions are migrated here, so the rest of the program sees only today's types.

#include <deque>
#include <functional>
#include <map>

#include "formats/takes/record_log.hpp"
#include "formats/takes/take_schema.hpp"
#include "formats/takes/version1.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::formats {

inline constexpr std::string_view stored_picture_prefix = "take-picture:";

/// Calls `visit` with each picture that FileShapes must open for a shot, and whether that is a panorama.
void for_each_picture(Shot& shot, const std::function<void(PictureName&, bool)>& visit);

/// A take, opened and checked. Its errors name the file.
class TakeFile {
public:
    explicit TakeFile(std::string path);

    const std::vector<double>& times() const { return times_; }
    const std::string& path() const { return path_; }
    std::uint32_t version() const { return version_; }
    bool is_complete() const { return is_complete_; }
    /// Has no charts if the take is incomplete.
    const TakeEnding& ending() const { return ending_; }
    /// Encloses everything but the ground, in shots `first` to `last` inclusive.
    Bounds bounds(std::size_t first, std::size_t last) const;

    /// The shot at any time, interpolated, and clamped to the take's ends. Not thread-safe.
    StoredShot at(double time) const;
    /// The number of equal segments to split an interval into, so that motion within each is uniform.
    int segments_between(double from, double to) const;

    // Geometry and pictures, by the names that its shots give them. Safe for many threads.
    bool contains(const std::string& name) const { return records_by_name_.contains(name); }
    std::string bytes_of(const std::string& name) const;
    Geometry geometry(const std::string& name) const;

private:
    const StoredShot& shot(std::size_t index) const;
    template <class T>
    T decode(TakeContent content, std::string_view bytes) const;
    auto with_path_in_errors(const auto& work) const;

    std::string path_;
    File file_;
    std::uint32_t version_ = 0;
    bool is_complete_ = false;
    std::map<std::string, Record> records_by_name_;
    std::vector<Record> shots_;
    std::vector<double> times_;
    std::vector<Bounds> bounds_;
    TakeEnding ending_;

    mutable std::string key_bytes_;  ///< The unpacked key shot that was last needed.
    mutable std::optional<std::size_t> key_index_;
    mutable std::deque<std::pair<std::size_t, StoredShot>> cache_;
};

}  // namespace oscar::formats
