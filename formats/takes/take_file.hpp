#pragma once

#include <deque>
#include <map>

#include "stage/data/geometry.hpp"
#include "formats/takes/record_log.hpp"
#include "formats/takes/stored_shot.hpp"

namespace oscar {

inline constexpr std::string_view stored_picture_prefix = "take-picture:";

/// A take, opened and checked. Its errors name the file.
class TakeFile {
public:
    explicit TakeFile(std::string path);

    const std::vector<double>& times() const { return times_; }
    const std::string& path() const { return path_; }
    bool is_whole() const { return is_whole_; }
    /// With no charts if it was cut short.
    const TakeEnding& ending() const { return ending_; }
    /// Of all but the ground, from one shot to another.
    Bounds bounds(std::size_t first, std::size_t last) const;

    /// At any time; beyond its ends, the shot there. For one thread.
    StoredShot at(double time) const;
    /// Into how many even parts the time between two moments must be cut, for all to move evenly in each.
    int legs_between(double from, double to) const;

    // Geometry and pictures, by the names that its shots give them. Safe for many threads.
    bool holds(const std::string& name) const { return named_.contains(name); }
    std::string bytes_of(const std::string& name) const;
    Geometry geometry(const std::string& name) const;

private:
    const StoredShot& shot(std::size_t index) const;
    auto naming_file(const auto& work) const;

    std::string path_;
    File file_;
    bool is_whole_ = false;
    std::map<std::string, Record> named_;
    std::vector<Record> shots_;
    std::vector<double> times_;
    std::vector<Bounds> bounds_;
    TakeEnding ending_;

    mutable std::optional<KeyShot> key_;
    mutable std::size_t key_index_ = 0;
    mutable std::deque<std::pair<std::size_t, StoredShot>> recent_;
};

}  // namespace oscar
