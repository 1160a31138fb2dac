// What the studio sends; see controller_display.cpp and inspector.cpp.

type Point = [number, number, number];

interface View {
    position: Point;
    axes: [Point, Point, Point];
    distance: number;
    half_height: number;
    is_orthographic: boolean;
    area: [number, number, number, number];
}

interface Control {
    kind: string;
    id: string;
    label: string;
    slot?: string;
    row?: number;
    component?: number;
    value?: number | boolean | string | number[];
    text?: string;
    can_type?: boolean;
    link?: string;
    choices?: string[];
    limits?: [number, number | null, boolean];
    range?: [number, number];
    unit?: string;
    help?: string;
    driver?: string;
    is_set?: boolean;
    is_whole?: boolean;
    has_keys?: boolean;
    is_fixed?: boolean;
}

interface Handle {
    id: string;
    label: string;
    point: Point;
    box?: [Point, Point];
    is_light: boolean;
    has_axes: boolean;
}
interface Lane {
    id: string;
    label: string;
    bars: [number, number][];
    keys: number[];
}
interface Keymap {
    mode: string;
    shortcut: string;
    keys: { name: string; message: string }[];
    has_click: boolean;
    has_drag: boolean;
}
interface TreeEntry {
    id: string;
    label: string;
    class: string;
    depth: number;
    is_off: boolean;
}

interface Topics {
    picture: {
        frame: number;
        is_draft: boolean;
        seconds: number;
        is_less_than_film?: boolean;
        view?: View;
        areas?: number[][];
        image: ImageBitmap;
    };
    film: {
        name: string;
        text: string;
        frames: number;
        fps?: number;
        width?: number;
        height?: number;
        lanes: Lane[];
    };
    state: {
        is_shooting: boolean;
        can_undo: boolean;
        can_redo: boolean;
        error: { report: string; line: number } | null;
    };
    objects: { groups: { title: string; count: number; entries: TreeEntry[] }[] };
    inspector: {
        frame: number;
        object: {
            id: string;
            label: string;
            class: string;
            help: string;
            line?: number;
            controls: Control[];
        } | null;
    };
    controls: { panels: { title: string; controls: Control[] }[]; keymaps: Keymap[] };
    handles: { frame: number; handles: Handle[] };
    log: { lines: { kind: string; text: string; number: number }[] };
    news: { kind: string; text: string };
    recording: { state: string; text: string; share: number };
    connection: { is_open: boolean };
}

type Order = { do: string } & Record<string, unknown>;
