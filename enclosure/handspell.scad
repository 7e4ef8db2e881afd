// A desk enclosure for a Pi 5 with its cooler, the camera, the OLED, the button, three lights and a USB speaker.
// It has not been printed: measure your parts first. Sizes are in millimetres.
//   openscad -D 'part="shell"' -o shell.stl enclosure/handspell.scad
// Both parts print with no supports: the shell on its face, and the back on its outside.

part = "assembled"; // [assembled, exploded, shell, back, clashes]

/* [Box] */
wall = 2.4;
// Around a part that must slide in
gap = 0.4;
// Inside. The plugs and the speaker's cable take the room beside the Pi.
width = 136;
depth = 66;
corner = 6;

/* [Speaker: it lies on the floor, behind the grille] */
speaker = [84, 43, 32];

/* [Camera Module 2 or 3] */
camera_board = [25, 24];
camera_holes = [21, 12.5];
// The side of the lens's square
lens = 11.6;

/* [OLED: 0.96 inch. Makers differ.] */
oled_board = [27.5, 28];
oled_holes = [23.5, 23.8];
oled_window = [24, 14];

/* [Button and lights] */
button = 16;
button_length = 30;
led = 5;

/* [Hidden] */
$fn = 32;
pi = [85, 56];
pi_holes = [[3.5, 3.5], [61.5, 3.5], [3.5, 52.5], [61.5, 52.5]];
pi_stand = 5;
pi_tall = 18;
plugs = 42;
post = 7;
mount = 3;
thin = 0.01;

// x runs to the right as the signer sees it, y up, and z towards the signer. The face's inside is at z = 0.
height = speaker.y + 2 * gap + max(oled_board.y, button) + camera_board.y + 22;
camera_at = [width / 2, height - camera_holes.y - 5];
oled_at = [width / 2, speaker.y + 9 + oled_board.y / 2];
speaker_at = [width / 2, gap + speaker.y / 2];
lights_at = [for (place = [-1, 0, 1]) [width / 2 - 42 + 11 * place, oled_at.y]];
button_at = [width / 2 + 40, oled_at.y];
posts_at = [for (x = [post / 2, width - post / 2], y = [post / 2, height - post / 2]) [x, y]];
// The Pi is on the back, turned so that its power and HDMI sockets are under the roof, and its USB sockets inside.
pi_at = [width - post - 1, height - 1];
assert(width >= pi.x + plugs + post + 1, "The USB plugs need more width.");

module at(places) for (place = places) translate(place) children();
module on_face(size, z = 0) translate([-size.x / 2, -size.y / 2, z - size.z]) cube(size);
module on_pi() translate([pi_at.x, pi_at.y, -depth + pi_stand]) rotate(180) children();
module outline() offset(corner) offset(wall - corner) square([width, height]);
module through_face() translate([0, 0, -thin]) linear_extrude(wall + 2 * thin) children();
function corners(size, up = 0) = [for (x = [-1, 1], y = [-1, 1]) [x * size.x / 2, y * size.y / 2 + up]];

// For a screw that cuts its own thread.
module boss(outer, inner, tall) difference() {
    cylinder(d = outer, h = tall);
    translate([0, 0, -thin]) cylinder(d = inner, h = tall + 2 * thin);
}

module shell() {
    difference() {
        translate([0, 0, -depth]) linear_extrude(depth + wall) outline();
        translate([0, 0, -depth - thin]) cube([width, height, depth + thin]);
        through_face() {
            translate(oled_at) square(oled_window, center = true);
            translate(button_at) circle(d = button + gap);
            at(lights_at) circle(d = led + gap);
            translate(speaker_at) for (x = [-speaker.x / 2 + 6 : 6 : speaker.x / 2 - 6])
                hull() for (y = [-1, 1]) translate([x, y * (speaker.y / 2 - 7)]) circle(d = 2.5);
        }
        // It widens, so as to stay out of the picture.
        translate([camera_at.x, camera_at.y, -thin]) cylinder(d1 = lens * sqrt(2), d2 = lens * sqrt(2) + 2 * wall, h = wall + 2 * thin);
        on_pi() translate([4, -wall - 2, -pi_stand - thin]) cube([43, wall + 3, pi_stand + 9]);
        // Air, and sound for the microphone, through both sides.
        for (y = [speaker.y + 12 : 6 : height - 14]) translate([-wall - thin, y, -depth + 10]) cube([width + 2 * (wall + thin), 2.5, 26]);
    }
    at(posts_at) translate([0, 0, -depth]) difference() {
        translate([-post / 2 - thin, -post / 2 - thin]) cube([post + 2 * thin, post + 2 * thin, depth + thin]);
        translate([0, 0, -thin]) cylinder(d = 2.6, h = 12);
    }
    // The lens is level with the camera's lower pair of holes.
    translate(camera_at) at(corners(camera_holes, camera_holes.y / 2)) translate([0, 0, -mount]) boss(4, 1.7, mount + thin);
    translate(oled_at) at(corners(oled_holes)) translate([0, 0, -mount]) boss(4, 1.7, mount + thin);
    // A pocket for the speaker, whose sides are low for its cable.
    translate(speaker_at) {
        for (side = [-1, 1]) translate([side * (speaker.x / 2 + gap + wall / 2), 0]) on_face([wall, speaker.y + 4 * gap, 8], thin);
        translate([0, speaker.y / 2 + gap + wall / 2]) on_face([speaker.x + 2 * (gap + wall), wall, speaker.z], thin);
    }
}

module back() {
    translate([0, 0, -depth - wall]) linear_extrude(wall) difference() {
        outline();
        at(posts_at) circle(d = 3.4);
        for (x = [20 : 6 : width - 20]) translate([x, 12]) square([2.5, 26]);
    }
    on_pi() at(pi_holes) translate([0, 0, -pi_stand - thin]) boss(6, 2.2, pi_stand);
    // It holds the speaker against the face.
    translate([speaker_at.x - 1.75, speaker_at.y, -depth - thin]) cylinder(d = 10, h = depth - speaker.z - gap);
}

// The room that each part takes.
module parts(which = undef) {
    if (is_undef(which) || which == 0) color("#2e7d4f") on_pi() cube([pi.x + 3, pi.y, pi_tall]);
    if (is_undef(which) || which == 1) color("#777") on_pi() translate([pi.x + 3 + thin, 8, 0]) cube([plugs - 4, pi.y - 8, pi_tall]);
    if (is_undef(which) || which == 2) color("#222") translate(speaker_at) on_face(speaker, -thin);
    if (is_undef(which) || which == 3) translate(camera_at) {
        color("#2e7d4f") translate([0, camera_holes.y + 2 - camera_board.y / 2]) on_face([camera_board.x, camera_board.y, 4], -mount - thin);
        color("#111") on_face([lens - 2 * gap, lens - 2 * gap, mount + wall], wall - 2 * thin);
    }
    if (is_undef(which) || which == 4) color("#0a2540") translate(oled_at) {
        on_face([oled_board.x, oled_board.y, 14], -mount - thin);
        on_face([oled_board.x, oled_holes.y - 5, mount], -2 * thin);
    }
    if (is_undef(which) || which == 5) color("#0b5d56") translate(button_at) {
        translate([0, 0, wall - button_length]) cylinder(d = button, h = button_length + 4);
        translate([0, 0, wall + thin]) cylinder(d = button + 3, h = 2);
    }
    if (is_undef(which) || which == 6) for (light = [0 : 2]) color(["#1db954", "#f0ae00", "#f0443a"][light])
        translate(lights_at[light]) translate([0, 0, -20]) cylinder(d = led, h = 22 + wall);
}

// Empty if everything fits.
module clashes() {
    intersection() { parts(); union() { shell(); back(); } }
    for (one = [0 : 5], other = [one + 1 : 6]) intersection() { parts(one); parts(other); }
}

module assembly(apart) rotate([90, 0, 0]) {
    color("#f2efe8") shell();
    for (which = [2 : 6]) parts(which);
    translate([apart, 0, apart / 8]) {
        color("#d9d4c7") back();
        parts(0);
    }
}

if (part == "shell") rotate([180, 0, 0]) shell();
else if (part == "back") back();
else if (part == "clashes") clashes();
else assembly(part == "exploded" ? width + 10 : 0);
