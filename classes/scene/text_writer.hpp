#pragma once

// Gives a script's own renderer each frame's actors, and spools what it writes.
//
// The text goes into the scene's reel, and reaches its files only when the film is shot. So a run that fails,
// a replay and a still leave those files alone, while a scene that an editor plays in a branch writes them.

#include "stage/film_results.hpp"

namespace oscar::classes {

class Actor;
class SceneRenderer;

class TextWriter {
public:
    explicit TextWriter(SceneRenderer& renderer);

    /// Sends `draw:`, and before the first frame `begin!`.
    void draw(const std::vector<Actor*>& actors);
    /// Sends `end!`, and gives the reel all that has been written.
    void finish(Reel& reel);
    void write_line(const std::string& line);

    SceneRenderer& renderer() const { return *renderer_; }

private:
    void send_if_understood(const char* selector) const;
    void end_record();

    SceneRenderer* renderer_;
    TextExport export_;
    std::string pending_;
    bool has_begun_ = false;
};

}  // namespace oscar::classes
