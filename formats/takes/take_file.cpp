#include "formats/takes/take_file.hpp"

#include <algorithm>

#include "base/archive.hpp"
#include "stage/step_times.hpp"
#include "geometry/store/stored_geometry.hpp"

namespace oscar {

namespace {

/// Whether each step uses only what there is by then.
bool is_sound(const SurfaceProgram& program) {
    using Op = SurfaceProgram::Op;
    std::size_t values = SurfaceProgram::input_count;
    const auto exists = [&](std::size_t value) { return value < values; };
    for (const SurfaceProgram::Step& step : program.steps) {
        if (step.op > Op::checker || !std::ranges::all_of(step.operands(), exists) ||
            (step.op == Op::number && step.a >= program.numbers.size()) ||
            (step.op == Op::part && step.b > 2) ||
            (step.op == Op::picture && step.c >= program.pictures.size()))
            return false;
        ++values;
    }
    return program.steps.size() <= SurfaceProgram::most_steps && std::ranges::all_of(program.results, exists);
}

}  // namespace

auto TakeFile::naming_file(const auto& work) const {
    try {
        return work();
    } catch (Error& error) {
        if (error.kind == Error::Kind::plain) error.location.file = path_;
        throw;
    }
}

TakeFile::TakeFile(std::string path) : path_(std::move(path)), file_(File::open(path_)) {
    naming_file([&] {
        is_whole_ = is_whole_log(file_);
        for (Record& record : read_log(file_)) {
            if (record.kind == RecordKind::end)
                ending_ = from_bytes<TakeEnding>(unpack_record(file_, record));
            if (record.kind < RecordKind::key_shot) named_.emplace(record.label, record);
            if (record.kind != RecordKind::key_shot && record.kind != RecordKind::shot) continue;
            const auto label = from_bytes<ShotLabel>(record.label);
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
    constexpr std::size_t most_kept = 4;
    if (const auto known = std::ranges::find(recent_, index, &std::pair<std::size_t, StoredShot>::first);
        known != recent_.end())
        return known->second;
    std::size_t key = index;
    while (shots_[key].kind != RecordKind::key_shot) --key;
    StoredShot found = naming_file([&] {
        if (!key_ || key_index_ != key) key_.emplace(unpack_record(file_, shots_[key]));
        key_index_ = key;
        StoredShot stored = key == index ? from_bytes<StoredShot>(key_->bytes())
                                         : key_->decode(unpack_record(file_, shots_[index], key_->bytes()));
        const auto is_here = [&](const Instance& one) {
            const std::optional<Finish>& finish = one.material.finish;
            if (finish && finish->program && !is_sound(*finish->program)) return false;
            const Operation& source = one.geometry.source;
            return source.name == "take" && source.words.size() == 1 && holds(source.words[0]) &&
                   one.geometry.data.is_empty() && one.geometry.operations.empty() &&
                   one.geometry.operands.empty();
        };
        if (stored.bounds.size() != stored.shot.instances.size() ||
            !std::ranges::all_of(stored.shot.instances, is_here))
            throw Error("this take is damaged: a shot names what it does not hold");
        return stored;
    });
    if (recent_.size() == most_kept) recent_.pop_front();
    return recent_.emplace_back(index, std::move(found)).second;
}

StoredShot TakeFile::at(double time) const {
    const Moment moment = moment_at(times_, time);
    StoredShot now = shot(moment.step);
    if (moment.fraction > 0) {
        const Shot& next = shot(moment.step + 1).shot;
        now.shot = blend_shots(now.shot, next, moment.fraction);
        std::unordered_map<Identity, const std::string*> later;
        for (const Instance& instance : next.instances)
            later[instance.identity] = instance.geometry.source.words.data();
        for (Instance& instance : now.shot.instances) {
            Operation& source = instance.geometry.source;
            const auto found = later.find(instance.identity);
            if (found != later.end() && *found->second != source.words[0])
                source = {source.name, {moment.fraction}, {source.words[0], *found->second}};
        }
    }
    for (Instance& instance : now.shot.instances) instance.way.clear();
    return now;
}

int TakeFile::legs_between(double from, double to) const {
    constexpr double most = 48;
    if (from > to) std::swap(from, to);
    const Moment last = moment_at(times_, to);
    const std::size_t end = last.step + (last.fraction > 0 ? 1 : 0);
    if (end == 0) return 1;
    std::size_t longest_way = 0;
    for (const Instance& instance : shot(end).shot.instances)
        longest_way = std::max(longest_way, instance.way.size());
    const double shots = (to - from) / (times_[end] - times_[end - 1]);
    return static_cast<int>(
        std::clamp(std::ceil(shots * static_cast<double>(longest_way + 1) - 1e-6), 1.0, most));
}

std::string TakeFile::bytes_of(const std::string& name) const {
    return naming_file([&] {
        if (!holds(name)) throw Error("this take is damaged: a record is missing");
        const Record& record = named_.at(name);
        std::string bytes = unpack_record(file_, record);
        // Keys are made of the name, and the file may have been written over since it was opened.
        if (!name.ends_with(
                (record.kind == RecordKind::array ? hash_bytes(bytes) : hash_of(record.kind, bytes)).hex()))
            throw Error("this take changed while it was being read").hint("run the script again");
        return bytes;
    });
}

Geometry TakeFile::geometry(const std::string& name) const {
    return naming_file([&] {
        return restore_geometry(bytes_of(name), [&](const Digest& hash) { return bytes_of(hash.hex()); });
    });
}

}  // namespace oscar
