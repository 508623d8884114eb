#pragma once

// Where in a texture each output pixel fetches from. Positions are in texels.
struct Mapping {
    float originX, originY;  // The output's top left corner.
    float rightX, rightY;    // One pixel to the right.
    float downX, downY;      // One pixel down.
    float centre;            // 0.5, to fetch at the pixel's centre; forgetting it shifts the picture.
    float z;
    float width, height, depth;  // The texture's size for normalised coordinates, and otherwise 1.
};
