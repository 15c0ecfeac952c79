// Puts the page together.

function pictureSection() {
  const view = html("div", {class: "view"}, report.legs ? new PathPicture().elements : fabricView());
  const element = section("picture", report.legs ? "Path" : "Fabric", html("div", {class: "split"}, view, inspector()));
  watchSelection(selection => {
    const chosen = selection && (view.querySelector(".chosen") ?? view);
    const box = chosen?.getBoundingClientRect();
    if (box && (box.top < 0 || box.bottom > innerHeight)) chosen.scrollIntoView({block: "center"});
  });
  return element;
}

refill(document.querySelector("main"), actionsSection(), findingsSection(), pictureSection(), checksSection());
addEventListener("keydown", event => { if (event.key === "Escape") select(null); });
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach(details => { details.open = true; }));
