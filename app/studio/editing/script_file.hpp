#pragma once

// The studio's script on disk, with undo and redo. A text editor may be saving the same file.

#include <string>
#include <vector>

namespace oscar::app {

class ScriptFile {
public:
    explicit ScriptFile(std::string path);

    const std::string& path() const { return path_; }
    const std::string& text() const { return text_; }
    /// If the file has changed on disk, reloads it, clears the undo history and returns true.
    bool refresh();

    /// These three keep the file's encoding. They throw, and write nothing, if it has changed on disk.
    void write(const std::string& text);
    void undo();
    void redo();
    bool can_undo() const { return !undo_stack_.empty(); }
    bool can_redo() const { return !redo_stack_.empty(); }

private:
    void replace(const std::string& text);
    void step(std::vector<std::string>& from, std::vector<std::string>& to);

    std::string path_;
    std::string bytes_;
    std::string text_;
    std::vector<std::string> undo_stack_;
    std::vector<std::string> redo_stack_;
};

}  // namespace oscar::app
