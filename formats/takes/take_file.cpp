#include "formats/takes/take_file.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/archive.hpp"
#include "formats/takes/key_shot.hpp"
#include "formats/takes/take_geometry.hpp"
#include "formats/takes/take_mesh_source.hpp"
#include "stage/step_times.hpp"

namespace oscar::formats {

namespace {

/// The only place where a take meets `Recipe`. The recipe asks for a stored geometry, or for its blend with
/// `next`.
Recipe recipe_for_stored(const std::string& name, const std::string& next, double fraction) {
    if (next == name) return {.source = TakeMeshSource{name}};
    return {.source = BlendedTakeMeshSource{name, next, fraction}};
}

}  // namespace

void for_each_picture(Shot& shot, const std::function<void(PictureName&, bool)>& visit) {
    if (shot.background_picture) visit(*shot.background_picture, false);
    if (shot.environment && shot.environment->panorama) visit(*shot.environment->panorama, true);
    for (RenderLayer& layer : shot.layers) {
        if (layer.environment && layer.environment->panorama) visit(*layer.environment->panorama, true);
    }
    for (Instance& instance : shot.instances) {
        std::optional<Finish>& finish = instance.material.finish;
        if (!finish || !finish->program) continue;
        for (PictureName& picture : finish->program->formula.pictures) visit(picture, false);
    }
}

template <class T>
T TakeFile::decode(TakeContent content, std::string_view bytes) const {
    return version_ == 1 ? decode_fields<T>(migrate_version1(content, bytes)) : decode_fields<T>(bytes);
}

auto TakeFile::with_path_in_errors(const auto& work) const {
    try {
        return work();
    } catch (Error& error) {
        if (error.kind == Error::Kind::plain) error.location.file = path_;
        throw;
    }
}

TakeFile::TakeFile(std::string path) : path_(std::move(path)), file_(File::open(path_)) {
    with_path_in_errors([&] {
        version_ = version_of_log(file_);
        is_complete_ = is_complete_log(file_);
        for (Record& record : read_log(file_)) {
            if (record.kind == RecordKind::end)
                ending_ = decode<TakeEnding>(TakeContent::ending, unpack_record(file_, record));
            if (record.kind < RecordKind::key_shot) records_by_name_.emplace(record.label, record);
            if (record.kind != RecordKind::key_shot && record.kind != RecordKind::shot) continue;
            const auto label = decode<ShotLabel>(TakeContent::shot_label, record.label);
            if (!std::isfinite(label.time) ||
                (times_.empty() ? record.kind != RecordKind::key_shot : label.time <= times_.back()))
                throw Error("this take is damaged: its shots are out of order");
            times_.push_back(label.time);
            bounds_.push_back(label.bounds);
            shots_.push_back(std::move(record));
        }
        if (times_.empty()) throw Error("this take was cut short before its first picture");
    });
}

Bounds TakeFile::bounds(std::size_t first, std::size_t last) const {
    Bounds all;
    for (std::size_t i = first; i <= last; ++i) all.add(bounds_[i]);
    return all;
}

const StoredShot& TakeFile::shot(std::size_t index) const {
    constexpr std::size_t max_cached = 4;
    if (const auto known = std::ranges::find(cache_, index, &std::pair<std::size_t, StoredShot>::first);
        known != cache_.end())
        return known->second;
    std::size_t key = index;
    while (shots_[key].kind != RecordKind::key_shot) --key;
    StoredShot found = with_path_in_errors([&] {
        if (key_index_ != key) key_bytes_ = unpack_record(file_, shots_[key]);
        key_index_ = key;
        auto stored = decode<StoredShot>(
            TakeContent::shot, key == index ? key_bytes_ : unpack_record(file_, shots_[index], key_bytes_));
        const std::size_t instances = stored.shot.instances.size();
        if (stored.bounds.size() != instances || stored.geometry.size() != instances ||
            !std::ranges::all_of(stored.geometry, [&](const std::string& name) { return contains(name); }))
            throw Error("this take is damaged: a shot names what it does not hold");
        if (key != index) apply_motion(stored);
        return stored;
    });
    if (cache_.size() == max_cached) cache_.pop_front();
    return cache_.emplace_back(index, std::move(found)).second;
}

StoredShot TakeFile::at(double time) const {
    const Moment moment = moment_at(times_, time);
    StoredShot now = shot(moment.step);
    std::unordered_map<Identity, const std::string*> next_geometry;
    if (moment.fraction > 0) {
        const StoredShot& next = shot(moment.step + 1);
        now.shot = blend_shots(now.shot, next.shot, moment.fraction);
        for (std::size_t i = 0; i < next.geometry.size(); ++i)
            next_geometry[next.shot.instances[i].identity] = &next.geometry[i];
    }
    for (std::size_t i = 0; i < now.geometry.size(); ++i) {
        Instance& instance = now.shot.instances[i];
        const auto found = next_geometry.find(instance.identity);
        const std::string& next = found == next_geometry.end() ? now.geometry[i] : *found->second;
        instance.geometry = recipe_for_stored(now.geometry[i], next, moment.fraction);
        instance.motion_path.clear();
    }
    return now;
}

int TakeFile::segments_between(double from, double to) const {
    constexpr double max_segments = 48;
    if (from > to) std::swap(from, to);
    const Moment last = moment_at(times_, to);
    const std::size_t end = last.step + (last.fraction > 0 ? 1 : 0);
    if (end == 0) return 1;
    std::size_t max_path_length = 0;
    for (const Instance& instance : shot(end).shot.instances)
        max_path_length = std::max(max_path_length, instance.motion_path.size());
    const double shots = (to - from) / (times_[end] - times_[end - 1]);
    return static_cast<int>(
        std::clamp(std::ceil(shots * static_cast<double>(max_path_length + 1) - 1e-6), 1.0, max_segments));
}

std::string TakeFile::bytes_of(const std::string& name) const {
    return with_path_in_errors([&] {
        if (!contains(name)) throw Error("this take is damaged: a record is missing");
        const Record& record = records_by_name_.at(name);
        std::string bytes = unpack_record(file_, record);
        // Keys are made of the name, and the file may have been written over since it was opened.
        if (!name.ends_with(
                (record.kind == RecordKind::array ? hash_bytes(bytes) : hash_of(record.kind, bytes)).hex()))
            throw Error("this take changed while it was being read").hint("run the script again");
        return bytes;
    });
}

Geometry TakeFile::geometry(const std::string& name) const {
    return with_path_in_errors([&] {
        return restore_geometry(decode<StoredGeometry>(TakeContent::geometry, bytes_of(name)),
                                [&](const Digest& hash) { return bytes_of(hash.hex()); });
    });
}

}  // namespace oscar::formats
