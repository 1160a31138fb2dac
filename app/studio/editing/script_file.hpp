#pragma once

#include <string>
#include <vector>

namespace oscar {

/// The script on disk, which an editor may be saving too.
class ScriptFile {
public:
    explicit ScriptFile(std::string path);

    const std::string& path() const { return path_; }
    const std::string& text() const { return text_; }
    /// Whether it has changed on disk. If so, it is read again and nothing can be undone.
    bool refresh();

    /// In the file's own encoding. These throw, and write nothing, if it has changed on disk.
    void write(const std::string& text);
    void undo();
    void redo();
    bool can_undo() const { return !earlier_.empty(); }
    bool can_redo() const { return !later_.empty(); }

private:
    void replace(const std::string& text);
    void step(std::vector<std::string>& from, std::vector<std::string>& to);

    std::string path_;
    std::string bytes_;
    std::string text_;
    std::vector<std::string> earlier_;
    std::vector<std::string> later_;
};

}  // namespace oscar
