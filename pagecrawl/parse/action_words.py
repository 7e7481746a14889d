"""The words by which a link says that it changes something, by their part and their language.

Case and accents do not matter. A hyphen joins the words of a phrase. A word that means something
harmless in another language is left out, such as the Dutch "wissen".
"""

WORDS: dict[str, dict[str, str]] = {
    # Orders, whatever their object is.
    "removal": {
        "en": "delete destroy erase expunge remove",
        "de": "löschen entfernen",
        "nl": "verwijder verwijderen",
        "fr": "supprimer effacer retirer",
        "es pt": "eliminar borrar suprimir quitar excluir apagar remover deletar",
        "it": "elimina eliminare cancella cancellare rimuovi",
        "pl cs ro hu": "usuń skasuj smazat odstranit odebrat șterge törlés",
        "sv da no fi": "radera ta-bort slet slett fjern poista",
        "tr id vi": "sil kaldır hapus xóa",
        "ru uk el": "удалить udalit убрать видалити διαγραφή",
        "ar fa he hi th": "حذف احذف إزالة מחק מחיקה हटाएं हटाएँ ลบ",
        "zh ja ko": "删除 刪除 移除 削除 消去 삭제",
    },
    # Orders where they stand alone.
    "order": {
        "en": """
            activate approve ban cancel checkout clear deactivate decline del disable discard
            dismiss downvote drop empty enable flush kill log-off log-out purge reboot reject reset
            restart restore revert revoke rollback shutdown sign-off sign-out spam subscribe suspend
            terminate toggle trash truncate unapprove unban unblock undelete unfollow uninstall
            unlike unlink unlock unpublish unspam unsubscribe untrash unwatch upvote vote wipe
            add-to-cart add-to-basket add-to-bag add-to-wishlist move-to-trash
            """,
        "de": """
            abmelden ausloggen abbestellen abonnieren stornieren leeren zurücksetzen aktivieren
            deaktivieren sperren entsperren genehmigen freigeben ablehnen verwerfen wiederherstellen
            in-den-warenkorb
            """,
        "nl": "uitloggen afmelden uitschrijven annuleren goedkeuren afwijzen in-winkelwagen",
        "fr": """
            déconnexion déconnecter se-déconnecter désabonner se-désabonner se-désinscrire annuler
            vider réinitialiser activer désactiver approuver rejeter bannir ajouter-au-panier
            """,
        "es pt": """
            salir sair cerrar-sesión terminar-sessão encerrar-sessão desconectar darse-de-baja
            cancelar anular vaciar esvaziar restablecer activar ativar desactivar desativar aprobar
            aprovar rechazar rejeitar bloquear añadir-al-carrito adicionar-ao-carrinho
            """,
        "it": """
            esci disconnetti disiscriviti annulla svuota ripristina disattiva approva rifiuta
            aggiungi-al-carrello
            """,
        "pl cs ro hu": """
            wyloguj wyloguj-się anuluj wyczyść zatwierdź odrzuć dodaj-do-koszyka odhlásit
            odhlásit-se zrušit deconectare kijelentkezés
            """,
        "sv da no fi": "logga-ut log-ud logg-ut avregistrera afmeld kirjaudu-ulos",
        "tr id vi": "çıkış çıkış-yap oturumu-kapat iptal-et sepete-ekle keluar đăng-xuất",
        "ru uk el": """
            выйти выход отписаться отменить очистить сбросить одобрить отклонить заблокировать
            в-корзину вийти скасувати αποσύνδεση
            """,
        "ar fa he hi th": "خروج تسجيل-الخروج إلغاء התנתק התנתקות लॉग-आउट ออกจากระบบ",
        "zh ja ko": """
            退出 退出登录 注销 登出 取消 退订 清空 加入购物车 ログアウト 退会 解除 カートに入れる
            로그아웃 탈퇴 취소
            """,
    },
    # Orders where the URL names what they are to act on.
    "verb": {
        "en": """
            accept add assign buy clone close complete confirm create decrease deny done duplicate
            execute finish follow hide increase insert join leave like lock mark merge move pay pin
            publish rename reopen resend resolve save send submit sync undo unpin
            """,
        "de": """
            hinzufügen erledigt erledigen abschließen schließen bestätigen annehmen kaufen senden
            speichern veröffentlichen archivieren markieren verschieben
            """,
        "nl": "toevoegen voltooien sluiten bevestigen publiceren",
        "fr": "ajouter terminer fermer confirmer valider accepter acheter publier archiver marquer",
        "es pt": """
            añadir agregar adicionar completar concluir cerrar fechar confirmar aceptar aceitar
            publicar archivar arquivar marcar
            """,
        "it": "aggiungi completa chiudi conferma accetta pubblica archivia",
        "pl tr": "dodaj zakończ potwierdź opublikuj ekle tamamla onayla",
        "ru": "добавить завершить закрыть подтвердить купить опубликовать",
        "zh ja ko": "添加 完成 确认 批准 追加 完了 承認 추가 완료 승인",
    },
    # Nouns too: /archive/2020 is a page, and /mail/7/archive an order.
    "noun": {
        "en": """
            archive block copy favorite flag import install new run set star start stop switch
            update upgrade watch
            """,
    },
    # Opens a form, which some sites lock for whoever has asked for it.
    "edit": {"en de fr es it": "edit edit-page bearbeiten modifier editer editar modifica"},
    # What an order may act on as a whole.
    "whole": {
        "en": "account all cache cart data everything me profile",
        "de fr es pt it": "konto alle alles warenkorb compte tout panier cuenta conta todo tutto",
        "ru zh ja ko": "аккаунт все 账户 账号 全部 アカウント すべて 계정 전체",
    },
    # The other words that a control's label has beside its verb.
    "filler": {
        "en": """
            as comment done entry item message my now order permanently post read selected the
            this unread
            """,
        "de": "als beitrag den diesen eintrag endgültig gelesen jetzt kommentar mein",
        "nl": "bericht dit",
        "fr": "article ce cet cette comme commentaire définitivement l la le lu mon",
        "es pt it": "como comentario commento el entrada esta este il leído mensaje mi o questo",
        "ru pl": "запись комментарий сообщение komentarz wpis",
        "zh ja ko": "评论 文章 帖子 此 を する この コメント 記事 投稿 댓글 글 하기",
    },
    # Anywhere below such a folder, or before such a word, a verb is a topic.
    "manual": {
        "en": """
            command commands doc docs documentation faq function functions glossary guide guides
            help howto kb keyword manual method methods operator ref reference statement tutorial
            tutorials
            """,
        "de nl": "hilfe anleitung anleitungen handbuch hulp",
        "fr es pt it": "aide ayuda ajuda aiuto guida",
        "zh ja ko": "方法 の方法 的方法 教程 とは 방법",
    },
    # Right below these too.
    "index": {"en": "api blog categories category tag tags topics wiki"},
}
