#include "formats/takes/take_writer.hpp"

#include <filesystem>

#include "base/archive.hpp"
#include "base/assert.hpp"
#include "base/atomic_file.hpp"
#include "base/run_files.hpp"
#include "base/text.hpp"
#include "formats/takes/take_file.hpp"
#include "formats/takes/take_geometry.hpp"
#include "geometry/store/geometry_store.hpp"

namespace oscar::formats {

namespace {

namespace fs = std::filesystem;

constexpr std::size_t key_shot_interval = 128;

bool is_take(const std::string& path) {
    const UntrackedReads unnoted;
    std::error_code missing;
    return fs::is_regular_file(path, missing) && File::open(path).read(0, take_magic.size()) == take_magic;
}

/// Whether a take is at `path`. Throws if some other file, not empty, is there.
bool check_replaceable(const std::string& path) {
    std::error_code failure;
    if (!fs::exists(path, failure) || fs::file_size(path, failure) == 0) return false;
    if (is_take(path)) return true;
    throw Error("this is not a take, and a take would replace it")
        .in_file(path)
        .hint("choose another `file=`");
}

/// The last of `.old`, `.old2` and so on that exists (or ""), and the first that is free.
std::pair<std::string, std::string> backup_names(const std::string& path) {
    std::pair<std::string, std::string> names("", path + ".old");
    std::error_code missing;
    for (int number = 2; fs::exists(fs::symlink_status(names.second, missing)); ++number)
        names = {names.second, path + ".old" + std::to_string(number)};
    return names;
}

/// Moves any take at `path` aside, and returns the path of the backup, or "".
std::string back_up_take(const std::string& path) {
    const bool exists = check_replaceable(path);
    claim_output(path, "a take");
    if (!exists) return "";
    // An incomplete take does not displace an earlier backup. Readers keep the file that they opened.
    const UntrackedReads unnoted;
    std::string backup = is_complete_log(File::open(path)) ? "" : find_backup_take(path);
    std::error_code failure;
    if (backup.empty())
        fs::rename(path, backup = backup_names(path).second, failure);
    else
        fs::remove(path, failure);
    if (failure) throw Error("this take cannot be replaced: " + failure.message()).in_file(path);
    note_output(backup);
    return backup;
}

std::string resolve_symlink(const std::string& path) {
    std::error_code missing;
    return fs::is_symlink(path, missing) ? real_path(path) : path;
}

File create_take(const std::string& path) {
    std::error_code failure;
    fs::create_directories(fs::path(path).parent_path(), failure);
    return File::create(path);
}

}  // namespace

std::string find_backup_take(const std::string& path) {
    const std::string last = backup_names(path).first;
    return is_take(last) ? last : "";
}

void copy_take(const std::string& from, const std::string& to) {
    check_replaceable(to);
    claim_output(to, "a take");
    AtomicFile copy(to);
    std::error_code failure;
    fs::copy_file(from, copy.draft_path(), fs::copy_options::overwrite_existing, failure);
    if (failure) throw Error("cannot write here: " + failure.message()).in_file(to);
    copy.publish();
}

TakeWriter::TakeWriter(const std::string& path, geometry::GeometryStore& store, const OpenTakes& takes)
    : path_(resolve_symlink(path)),
      backup_path_(back_up_take(path_)),
      store_(store),
      takes_(takes),
      file_(create_take(path_)) {
    begin_log(file_);
}

const TakeWriter::GeometryRecord& TakeWriter::write_geometry(const Recipe& recipe) {
    const Digest key = store_.key(recipe);
    if (const auto known = geometry_.find(key); known != geometry_.end()) return known->second;
    const GeometryPtr built = store_.build(recipe);
    const std::string bytes = encode_fields(store_geometry(*built, [&](std::string_view array) {
        const Digest hash = hash_bytes(array);
        if (written_.insert(hash).second) append_record(file_, RecordKind::array, hash.hex(), array);
        return hash;
    }));
    const Digest hash = hash_of(RecordKind::geometry, bytes);
    if (written_.insert(hash).second) append_record(file_, RecordKind::geometry, hash.hex(), bytes);
    const auto* particles = built->get_if<ParticleSet>();
    const double margin = particles != nullptr ? std::max(particles->radius, particles->stick_radius) : 0;
    return geometry_[key] = {hash.hex(), built->common().bounds().grown(margin)};
}

std::string TakeWriter::write_picture(const std::string& path) {
    if (const auto known = pictures_.find(path); known != pictures_.end()) return known->second;
    const std::string bytes = path.starts_with(stored_picture_prefix)
                                  ? takes_.find_containing(path)->bytes_of(path)
                                  : read_file(path);
    const Digest hash = hash_of(RecordKind::picture, bytes);
    const std::string name = std::string(stored_picture_prefix) + hash.hex();
    if (written_.insert(hash).second) append_record(file_, RecordKind::picture, name, bytes);
    return pictures_[path] = name;
}

void TakeWriter::add(Shot shot) {
    OSCAR_ASSERT(shot.shutter_samples.empty(), "motion blur is added after a shot is recorded");
    StoredShot stored;
    // What a renderer writes to a file of its own is no part of the picture.
    std::erase_if(shot.instances, [&](const Instance& one) {
        return one.layer > 0 && (one.layer > shot.layers.size() || !shot.layers[one.layer - 1].is_drawn);
    });
    ShotLabel label{shot.time};
    for (const Instance& instance : shot.instances) {
        const GeometryRecord& record = write_geometry(instance.geometry);
        stored.geometry.push_back(record.name);
        stored.bounds.push_back(record.bounds);
        if (!instance.is_ground) label.bounds.add(record.bounds.transformed(instance.transform));
    }
    for_each_picture(shot, [&](PictureName& picture, bool) { picture.path = write_picture(picture.path); });
    for (Overlay& item : shot.overlays) {
        if (auto* picture = std::get_if<overlay::Picture>(&item.content))
            picture->path = write_picture(picture->path);
    }
    if (shot.background_video)
        shot.background_video->file.path = write_picture(shot.background_video->file.path);
    stored.shot = std::move(shot);
    if (shots_++ % key_shot_interval == 0 || !key_) {
        append_record(file_, RecordKind::key_shot, encode_fields(label), key_.emplace(stored).bytes());
        return;
    }
    key_->extract_motion(stored);
    append_record(file_, RecordKind::shot, encode_fields(label), encode_fields(stored), key_->bytes());
}

void TakeWriter::finish(const TakeEnding& ending) {
    append_record(file_, RecordKind::end, "", encode_fields(ending));
    end_log(file_);
    std::error_code ignored;
    if (is_take(backup_path_) && !is_input(backup_path_)) fs::remove(backup_path_, ignored);
}

}  // namespace oscar::formats
