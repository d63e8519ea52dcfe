// A menu is a <details class="menu">. This makes it close as menus do: on Escape, and on a click elsewhere.

const openMenus = () => document.querySelectorAll("details.menu[open]");

export function closeMenu(menu) {
  menu.open = false;
  menu.querySelector("summary").focus();
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape") openMenus().forEach(closeMenu);
});

addEventListener("click", (event) => {
  for (const menu of openMenus()) menu.open = menu.contains(event.target);
});
