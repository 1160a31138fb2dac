#include "engine/shooting/text_files.hpp"

#include <filesystem>
#include <map>
#include <set>

#include "base/file.hpp"
#include "base/interrupt.hpp"
#include "base/run_files.hpp"
#include "base/text.hpp"
#include "base/written_files.hpp"

namespace oscar::engine {
namespace {

constexpr const char* text_output = "a renderer's own file";

/// All that is written under one name.
struct TextFile {
    std::string pattern;
    std::vector<const TextExport*> parts;
    std::int64_t frames = 0;

    void for_each_record(const auto& visit) const {
        for (const TextExport* part : parts) {
            for (std::size_t i = 0; i < part->records.size(); ++i) {
                check_interrupt();
                std::string record = part == parts.front() && i == 0 ? part->opening : "";
                record += part->records[i];
                if (part == parts.back() && i + 1 == part->records.size()) record += part->closing;
                visit(record);
            }
        }
    }
};

/// A script's format has no room for OSCAR's mark. So a hidden file beside numbered ones lists their hashes,
/// by which a later run knows what it may replace.
class HashList {
public:
    explicit HashList(const std::string& pattern) {
        const std::filesystem::path first = NamePattern(pattern).name(0);
        path_ = first.parent_path() / ("." + first.filename().string() + ".oscar");
        const UntrackedReads untracked;
        const std::string text = std::filesystem::is_regular_file(path_) ? read_file(path_) : "";
        for (std::string_view rest = text; !rest.empty();) hashes_.emplace(take_line(rest));
    }

    bool has(const std::string& path) const {
        const UntrackedReads untracked;
        return hashes_.contains(hash_bytes(read_file(path)).hex());
    }
    /// Lists the new files. Until they are all there, `keeps_old` keeps the others listed too.
    void store(const std::set<std::string>& hashes, bool keeps_old) const {
        std::string text;
        for (const std::string& hash : hashes) text += hash + '\n';
        for (const std::string& hash : hashes_) text += keeps_old ? hash + '\n' : "";
        write_file(path_, text);
    }

private:
    std::string path_;
    std::set<std::string> hashes_;
};

void write_numbered_files(const TextFile& text, Notices& notices) {
    std::set<std::string> hashes;
    std::size_t count = 0;
    text.for_each_record([&](const std::string& record) {
        hashes.insert(hash_bytes(record).hex());
        ++count;
    });
    const HashList list(text.pattern);
    const NumberedFiles names(text.pattern, count, text_output,
                              [&](const std::string& path) { return list.has(path); });
    list.store(hashes, true);
    std::size_t frame = 0;
    text.for_each_record([&](const std::string& record) {
        AtomicFile file(names.name(frame++));
        file.write(record);
        names.publish(file);
    });
    names.remove_stale();
    list.store(hashes, false);
    warn_of_next_number(text.pattern, count, notices);
}

void write_single_file(const TextFile& text) {
    const std::string path = NamePattern(text.pattern).name(0);
    claim_output(path, text_output);
    AtomicFile file(path);
    File draft = File::create(file.draft_path());
    text.for_each_record([&](const std::string& record) { draft.append(record); });
    file.publish();
}

}  // namespace

void write_text_exports(std::span<const Reel> reels, Notices& notices, ShootingObserver& observer) {
    std::map<std::string, TextFile> files;
    for (const Reel& reel : reels) {
        for (const TextExport& written : reel.text_exports) {
            TextFile& file =
                files.try_emplace(real_path(written.pattern), TextFile{written.pattern}).first->second;
            file.parts.push_back(&written);
            file.frames += reel.frames;
        }
    }
    for (const auto& [real, file] : files) {
        if (NamePattern(file.pattern).is_numbered()) {
            write_numbered_files(file, notices);
        } else {
            write_single_file(file);
        }
        observer.on_scene_exported(file.pattern, file.frames);
    }
}

}  // namespace oscar::engine
