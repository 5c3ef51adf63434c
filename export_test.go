package tatonne

import "weak"

// SettingsOf lets a test see when an agent's settings are freed.
func SettingsOf(a *Agent) weak.Pointer[settings] { return weak.Make(a.settings) }
