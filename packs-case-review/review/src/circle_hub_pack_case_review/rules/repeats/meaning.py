"""A text as the words that carry its meaning, so that two ways to say one thing compare equal."""

import re
from functools import lru_cache

NOT = "not"
# Words that testers use for one thing. Each is replaced by the first word of its line.
_SYNONYMS = """
click, press, tap, hit, push, 点击, 单击, 点按, 按下, 点一下
enter, type, input, fill, provide, supply, key in, type in, fill in, fill out
enter, 输入, 填写, 填入, 键入, 录入
open, go to, navigate, visit, launch, browse to, load, 打开, 进入, 访问, 前往
show, shown, display, appear, visible, see, seen, present, 显示, 展示, 出现, 呈现, 弹出, 看到, 提示
click, select, choose, chosen, pick, 选择, 选中, 选取, 勾选
delete, remove, erase, 删除, 移除, 删掉
create, add, put, 新建, 新增, 创建, 添加, 增加, 加入, 加
edit, modify, change, update, 编辑, 修改, 更改, 更新
login, signin, sign-in, log-in, logon, log in, logs in, logged in
login, logging in, log into, log on
login, sign in, signs in, signed in, signing in, sign into, 登录, 登陆, 登入
logout, signout, log out, logs out, logged out, sign out, signs out, signed out
logout, 退出登录, 注销, 登出
valid, correct, proper, 正确, 有效, 合法
invalid, wrong, incorrect, bad, 不正确, 错误, 无效, 非法, 不合法
empty, blank, 为空, 留空, 空白
refuse, reject, deny, denied, decline, 拒绝
success, succeed, successful, successfully, 成功
page, screen, 页面, 界面, 页
fail, failure, 失败
dialog, modal, popup, pop-up, 对话框, 弹窗, 弹框
redirect, taken to, land on, lands on, 跳转, 跳到, 转到
home, homepage, home page, 首页, 主页
username, user name, 用户名, 账号, 帐号
cart, basket
item, product
search, look up, 搜索, 查询, 查找
save, store
close, dismiss
send, sent, submit, receive
email, e-mail
buy, purchase
not, no, never, cannot, without, unable, none, 不能, 无法, 不可以, 没有, 不, 未, 无, 没, 非
"""
_IDLE = """
a an the is are was were be been being it its this that these those there then and also of to in
into on at by with for as from using use via should shall will would must can able do does did has
have had get gets verify check ensure confirm validate make sure test please now your you their
user users button field box message s
的 了 地 请 将 把 被 会 应 应该 应当 可以 能够 能 并 并且 且 然后 再 和 与 及 在 中 里 到 至 为 是
使用 进行 验证 检查 校验 测试 确认 用户 按钮 系统 输入框 信息 一个
"""
_SETTINGS = """
chrome firefox safari edge ie opera windows linux mac macos ubuntu ios android iphone ipad mobile
desktop web webapp tablet ipv4 ipv6 http https tcp udp mysql postgres postgresql admin administrator
sysadmin guest member owner manager operator viewer editor anonymous root moderator customer
安卓 苹果 鸿蒙 移动端 手机 桌面 小程序 管理员 游客 访客 普通 成员 操作员 审计员 匿名
"""
_CONTRASTING = """
not off out up down only all other another again twice before after first last empty invalid
private public hide hidden disable enable expired locked duplicate existing maximum minimum max min
long short large small special uppercase lowercase refuse fail zero one two three multiple offline
over under above below more less fewer least most exactly double triple right left middle
超 最 空 再 重 仅 只 前 禁 启 关 隐 锁 过 特 大 小 多 二 两 三
"""
_MEANINGS = {
    word: words[0]
    for words in (line.split(", ") for line in _SYNONYMS.strip().splitlines())
    for word in words
} | dict.fromkeys(_IDLE.split(), "")
SETTINGS = frozenset(_SETTINGS.split())
"""Platforms and roles."""

_KNOWN = sorted([*_MEANINGS, *SETTINGS], key=len, reverse=True)
_PHRASES = "|".join(each for each in _KNOWN if each.isascii() and not each.isalnum())
_CHINESE = "|".join(each for each in _KNOWN if len(each) > 1 and not each.isascii())
# Chinese has no spaces: outside the words above, each character counts as a word.
# The two lookaheads spare most places the long lists.
_WORD = re.compile(
    rf"(?=[^\W_])(?:(?=[a-z]+[ -][a-z])(?:{_PHRASES})\b|[a-z]+n't|[a-z\d]+|{_CHINESE}|[^\W_])"
)
_BEYOND_ONE_WORD = ("n't", *_PHRASES.split("|"))
_SIGNS_TO_SPACES = {code: chr(code) if chr(code).isalnum() else " " for code in range(128)}
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|(?<!s)s)$")


def _stem(word: str) -> str:
    stem = _ENDING.sub("", word)
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem


_BY_STEM = {_stem(word): meaning for word, meaning in _MEANINGS.items() if meaning}


@lru_cache(maxsize=65536)
def _meaning(word: str) -> str:
    if word.endswith("n't"):
        return NOT
    if word in SETTINGS or not word.isalpha():
        return _MEANINGS.get(word, word)
    return _MEANINGS.get(word, _BY_STEM.get(stem := _stem(word), stem))


CONTRASTS = SETTINGS.union(map(_meaning, _CONTRASTING.split()))
"""Words that turn a case into a variant, rather than a duplicate, when added to it."""


def words_of(text: str) -> list[str]:
    text = text.lower().replace("’", "'")
    if text.isascii() and not any(map(text.__contains__, _BEYOND_ONE_WORD)):
        return text.translate(_SIGNS_TO_SPACES).split()  # The same, but quicker.
    return _WORD.findall(text)


def meanings_of(text: str) -> list[str]:
    return list(filter(None, map(_meaning, words_of(text))))


def settings_in(text: str) -> frozenset[str]:
    return SETTINGS.intersection(words_of(text))
