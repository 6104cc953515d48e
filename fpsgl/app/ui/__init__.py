"""The HUD and the tuning panel, on Dear ImGui."""
